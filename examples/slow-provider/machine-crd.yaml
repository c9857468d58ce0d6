apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: machines.cloud.example.com}
spec:
  group: cloud.example.com
  scope: Cluster
  names: {kind: Machine, plural: machines}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: {bootTime: {type: string}, ready: {type: boolean}}}
