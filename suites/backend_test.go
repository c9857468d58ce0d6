package suites_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites"
)

func TestATopologysAPIServerSettingsGoToTheBackendsThatStartOne(t *testing.T) {
	g, file := NewWithT(t), t.TempDir()+"/topology.yaml"
	choose := func(backend, settings string) (*matrix.Topology, clusters.Backend, error) {
		g.Expect(os.WriteFile(file, []byte("apiVersion: fleetproof/v1\nkind: Topology\nhub: {context: mine}\n"+settings), 0o600)).To(Succeed())
		return suites.Request{Backend: backend, Topology: file}.Clusters()
	}
	const settings = "apiServer: {flags: {v: 2, event-ttl: 2h}, featureGates: {B: false, A: true}, runtimeConfig: {api/beta: true}}"
	for _, name := range []string{"envtest", "kind"} {
		topology, backend, err := choose(name, settings)
		g.Expect(backend, err).To(HaveField("APIServer", Equal(&clusters.APIServer{
			Flags: map[string]string{"v": "2", "event-ttl": "2h"}, FeatureGates: map[string]bool{"A": true, "B": false}, RuntimeConfig: map[string]bool{"api/beta": true},
		})))
		g.Expect(topology.APIServerFlags()).To(Equal([]string{"--event-ttl=2h", "--feature-gates=A=true,B=false", "--runtime-config=api/beta=true", "--v=2"}))
		g.Expect(choose(name, "apiServer: {flags: {secure-port: 1}}")).Error().To(MatchError(ContainSubstring("topology.yaml:4: apiServer: flag secure-port is refused")))
	}
	_, _, err := choose("existing", settings)
	g.Expect(err).To(MatchError(ContainSubstring("topology.yaml:4: apiServer goes with --backend envtest or kind")))
	g.Expect(matrix.DefaultTopology().APIServerFlags()).To(BeEmpty())
}
