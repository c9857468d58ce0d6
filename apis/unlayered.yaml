# What the fulfilment layer adds to the Go types, and the published schema lacks, as a JSON patch over each kind's OpenAPI schema.
ClusterClaim:
  - {op: remove, path: /properties/spec/properties/clusterProviderClassName}
PlacementPolicy: &policy
  - {op: remove, path: /properties/spec/properties/clusterProviderClassName}
  - {op: remove, path: /properties/spec/properties/maxConcurrentClusterClaims}
ClusterPlacementPolicy: *policy
