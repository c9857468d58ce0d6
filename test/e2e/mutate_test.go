package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

const replicasContract = `apiVersion: fleetproof/v1
kind: Contract
name: replicas
version: "1"
title: Replicas
kinds:
  - {apiVersion: apps/v1, kind: ReplicaSet, resource: replicasets, namespaced: true}
  - {apiVersion: v1, kind: Pod, resource: pods, namespaced: true}
roles:
  - {name: replicaset-controller, reads: [ReplicaSet, Pod], writes: {ReplicaSet: [status], Pod: [create, delete]}}
clauses:
  - {id: RS-1, role: replicaset-controller, level: MUST, source: Docs, text: It makes the Pods.}
mutants:
  - {name: no-pods, clause: RS-1, cell: replicas/count, drop: {kind: Pod, verb: create}}
  - {name: idle, clause: RS-1, cell: replicas/count, drop: {kind: Pod, verb: delete}}
  - {name: faulty, clause: RS-1, cell: replicas/count, drop: {kind: Pod, when: object.metadata.labels.missing == 'x'}}
`

const replicasScenario = `apiVersion: fleetproof/v1
kind: Scenario
id: replicas/count
title: A ReplicaSet gets its Pod
clauses: [RS-1]
steps:
  - create:
      object:
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
  - {eventually: {kind: Pod, count: 1}, clause: RS-1}
`

func TestMutateExitsByWhatBecameOfTheMutants(t *testing.T) {
	u := newUser(t)
	u.Expect(os.MkdirAll(filepath.Join(u.dir, "replicas", "scenarios"), 0o700)).To(Succeed())
	u.write("replicas/scenarios/count.yaml", replicasScenario)
	folder := filepath.Dir(u.write("replicas/contract.yaml", replicasContract))
	subject := u.subject("replicaset-controller",
		`["${fleetproof.controllerManager}", "--kubeconfig=${cluster.kubeconfig}", --controllers=replicaset, --leader-elect=false, --secure-port=0]`,
		"contracts: [replicas]\nbudgets: {patience: 1s}")
	mutate := func(code int, only string) string {
		return u.run(code, binary, "mutate", "--matrix", folder, "--subject", subject, "--only", only)
	}
	u.Expect(mutate(0, "RS-1.no-pods")).To(And(ContainSubstring("caught      RS-1.no-pods in replicas/count"), ContainSubstring("1 of 1 mutants caught")))
	u.Expect(mutate(1, "RS-1.idle")).To(And(ContainSubstring("survived    RS-1.idle"), ContainSubstring("dropped, changed and hid nothing")))
	u.Expect(mutate(2, "RS-1.faulty")).To(And(ContainSubstring("error       RS-1.faulty"), ContainSubstring("no such key: missing")))
	u.Expect(mutate(2, "RS-2")).To(ContainSubstring("no contract has such a mutant"))
}
