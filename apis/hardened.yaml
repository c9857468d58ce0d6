# The schema remedies of SPIKE.md, as a JSON patch over each kind's OpenAPI schema.
ClusterClaim:
  # A rule on the field itself runs only while the field is present in both versions.
  - op: add
    path: /properties/spec/x-kubernetes-validations
    value:
      - rule: has(oldSelf.clusterSelectorTerms) == has(self.clusterSelectorTerms)
        message: clusterSelectorTerms can be neither added nor removed
  # The cap keeps the rules below within the API server's cost budget.
  - {op: add, path: /properties/status/properties/conditions/maxItems, value: 32}
  - {op: add, path: /properties/status/properties/provisionedClusterName/maxLength, value: 253}
  # These sit at the root so that removing the whole status does not escape them.
  - op: add
    path: /x-kubernetes-validations
    value:
      - rule: >-
          !has(self.status) || !has(self.status.conditions) ||
          !self.status.conditions.exists(c, c.type == 'Completed' && c.status == 'True') ||
          (has(self.status.provisionedClusterName) && self.status.provisionedClusterName != '')
        message: Completed=True needs status.provisionedClusterName
      - rule: >-
          !has(oldSelf.status) || !has(oldSelf.status.conditions) ||
          !oldSelf.status.conditions.exists(c, c.type == 'Completed' && c.status == 'True') ||
          (has(self.status) && has(self.status.conditions) && has(self.status.provisionedClusterName) &&
          self.status.conditions.exists(c, c.type == 'Completed' && c.status == 'True') &&
          self.status.provisionedClusterName == oldSelf.status.provisionedClusterName)
        message: Completed=True and its status.provisionedClusterName are final

PlacementPolicy: &policy
  - op: add
    path: /properties/spec/properties/clusterSelectors/items/properties/count/x-kubernetes-validations
    value:
      - rule: type(self) == string || (self >= 1 && self <= 999)
        message: count is 1 to 999, or All
  - op: replace
    path: /properties/spec/properties/tolerations/items/x-kubernetes-validations/0/rule
    value: self.?key.orValue('') != '' || self.operator == 'Exists'
  - op: replace
    path: /properties/spec/properties/tolerations/items/x-kubernetes-validations/1/rule
    value: self.operator == 'Equal' || self.?value.orValue('') == ''

ClusterPlacementPolicy: *policy

MemberCluster:
  # The name becomes part of the namespace fleet-member-<name>, a DNS label.
  - op: replace
    path: /x-kubernetes-validations/0
    value:
      rule: self.metadata.name.size() <= 50 && !self.metadata.name.contains('.')
      message: metadata.name must be a DNS label of at most 50 characters
