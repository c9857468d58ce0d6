# yaml-language-server: $schema=../../schemas/topology.json
# fleetproof verify --backend kind --topology examples/topologies/kind.yaml
apiVersion: fleetproof/v1
kind: Topology
hub: {name: hub}
members:
  - name: east
  - name: west
