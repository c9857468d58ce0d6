# The rules of the fulfilment layer, as a JSON patch that goes on top of hardened.yaml.
ClusterClaim:
  - op: add
    path: /properties/spec/x-kubernetes-validations/-
    value:
      rule: >-
        !has(oldSelf.clusterProviderClassName) ||
        (has(self.clusterProviderClassName) && self.clusterProviderClassName == oldSelf.clusterProviderClassName)
      message: clusterProviderClassName can be set late, but then neither changed nor removed
  - {op: add, path: /properties/status/properties/conditions/maxItems, value: 16}
  - {op: add, path: /properties/status/properties/conditions/x-kubernetes-list-type, value: map}
  - {op: add, path: /properties/status/properties/conditions/x-kubernetes-list-map-keys, value: [type]}
  - op: add
    path: /properties/status/x-kubernetes-validations
    value:
      - rule: "!has(self.conditions) || self.conditions.all(c, c.type != 'Completed' || c.status != 'True' || c.reason == 'Fulfilled')"
        message: Completed=True needs the reason Fulfilled
      - rule: >-
          !has(self.conditions) ||
          self.conditions.all(c, c.type != 'Expired' || c.status != 'True' || c.reason in ['PendingTimeout', 'JoinTimeout', 'NotMatching'])
        message: Expired=True needs the reason PendingTimeout, JoinTimeout or NotMatching
      - rule: >-
          !has(oldSelf.conditions) || !oldSelf.conditions.exists(c, c.type == 'Completed' && c.reason == 'Failed') ||
          (has(self.conditions) && self.conditions.exists(c, c.type == 'Completed' && c.status == 'False' && c.reason == 'Failed'))
        message: a claim that has failed stays so
      - rule: >-
          !has(oldSelf.conditions) || !oldSelf.conditions.exists(c, c.type == 'Expired' && c.status == 'True') ||
          (has(self.conditions) && self.conditions.exists(c, c.type == 'Expired' && c.status == 'True'))
        message: a claim that has expired stays so
  - op: add
    path: /x-kubernetes-validations/-
    value: {rule: "!has(oldSelf.status) || has(self.status)", message: status cannot be removed}
