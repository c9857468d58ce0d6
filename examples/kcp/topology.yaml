# yaml-language-server: $schema=../../schemas/topology.json
# Three workspaces of a kcp at its default port. KUBECONFIG names kcp's admin.kubeconfig; see subject.yaml.
apiVersion: fleetproof/v1
kind: Topology
hub: {context: root, url: "https://127.0.0.1:6443/clusters/root:hub"}
members:
  - {name: east, context: root, url: "https://127.0.0.1:6443/clusters/root:east"}
  - {name: west, context: root, url: "https://127.0.0.1:6443/clusters/root:west"}
