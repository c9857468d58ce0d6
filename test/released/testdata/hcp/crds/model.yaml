# Each object is one document, with one version, so none has a status subresource.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: managementclusters.hcp.example.com}
spec:
  group: hcp.example.com
  scope: Cluster
  names: {kind: ManagementCluster, plural: managementclusters}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {schedulingPolicy: {type: string, enum: [Schedulable, Unschedulable]}}}
            status:
              type: object
              properties:
                shardID: {type: string}
                conditions: {type: array, items: {type: object, properties: {type: {type: string}, status: {type: string}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: placements.hcp.example.com}
spec:
  group: hcp.example.com
  scope: Cluster
  names: {kind: Placement, plural: placements}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {managementCluster: {type: string}}}
            status: {type: object, properties: {managementCluster: {type: string}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: hostedclusters.hcp.example.com}
spec:
  group: hcp.example.com
  scope: Cluster
  names: {kind: HostedCluster, plural: hostedclusters}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {pendingServiceID: {type: string}, serviceID: {type: string}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: serviceclusters.hcp.example.com}
spec:
  group: hcp.example.com
  scope: Cluster
  names: {kind: ServiceCluster, plural: serviceclusters}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {id: {type: string}, shard: {type: string}}}
