package e2e_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

// stillborn is a backend whose clusters fail to start, as kind's do.
type stillborn struct{ clusters.Backend }

func (stillborn) Create(_ context.Context, name string) (*clusters.Cluster, error) {
	return nil, &clusters.StartError{Cluster: name, Err: errors.New("no node"), Logs: map[string][]byte{"node/kubelet.log": []byte("refused eyJhbGci.eyJzdWIi.c2lnbmVk")}}
}

func TestTheLogsOfAClusterThatDidNotStartAreScrubbedAndCleared(t *testing.T) {
	u := newUser(t)
	options, err := suites.Request{Backend: "kind", Out: u.out, Filter: reports.Filter{Cells: []string{"claim/fulfil"}}}.Options()
	u.Expect(options.Backend, err).To(HaveField("LogDir", ""))
	options.Backend = stillborn{options.Backend}
	plan, err := framework.NewPlan(options)
	u.Expect(reports.Reset(u.out), err).To(Succeed())
	u.Expect(plan.Run(t.Context(), 1, nil).Summary()).To(ContainSubstring("no node"))
	log := filepath.Join(u.out, framework.ClusterLogsDir, "hub/node/kubelet.log")
	u.Expect(os.ReadFile(log)).To(BeEquivalentTo("refused (redacted)"))
	u.Expect(reports.Reset(u.out)).To(Succeed())
	u.Expect(log).NotTo(BeAnExistingFile())
}
