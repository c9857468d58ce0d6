# yaml-language-server: $schema=../../schemas/topology.json
# Put your own contexts here, and then:
#   fleetproof verify --backend existing --topology examples/topologies/existing.yaml --contract claim
apiVersion: fleetproof/v1
kind: Topology
hub: {context: test-hub}
members:
  - {name: east, context: test-east}
  # A url replaces the context's server, as for a kcp workspace.
  - {name: west, context: test-kcp, url: "https://kcp.example.com/clusters/root:west"}
