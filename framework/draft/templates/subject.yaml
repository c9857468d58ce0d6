# yaml-language-server: $schema=https://raw.githubusercontent.com/fleetproof/fleetproof/main/schemas/subject.json
apiVersion: fleetproof/v1
kind: Subject
name: <<text .Program>>
version: drafted
contracts: [<<text .Name>>]
<<- with .CRDs .Dir>>
crds: <<text .>>
<<- end>>
<<- with .Namespaces>>
setup:
<<- range .>>
  - {apiVersion: v1, kind: Namespace, metadata: {name: <<text .>>}}
<<- end>>
<<- end>>
processes:
  # It runs in this file's folder, with KUBECONFIG, PATH, an empty home folder and the variables under env.
  - roles: [operator]
    command: <<texts (.Command .Dir)>>
    cleanEnv: true
<<- with .Env>>
    env:
<<- range $name, $value := .>>
      <<text $name>>: <<text $value>>
<<- end>>
<<- end>>
<<- if .HasMetrics>>
    metrics: http://${address.metrics}/metrics
<<- end>>
# Measured: its longest pause before a write, and half as much again.
reactsWithin: <<.ReactsWithin>>
# Raise patience if it retries on a timer, and settle if it has much to do.
budgets: {patience: 2s, settle: 10s}
<<- if or .Probing .Stuck>>
# Its deletions do not finish here, so teardown takes its finalizers off.
stripFinalizers: true
<<- end>>
