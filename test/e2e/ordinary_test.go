package e2e_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

const testdata = "test/e2e/testdata/"

var buildKeeper = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", filepath.Dir(binary), "./keeper").CombinedOutput()
})

// keeper returns the path of the controller in the folder keeper.
func (u user) keeper() string {
	output, err := buildKeeper()
	u.Expect(err).NotTo(HaveOccurred(), "%s", output)
	return filepath.Join(filepath.Dir(binary), "keeper")
}

// copier writes a subject that is that controller, with any further keys of its process.
func (u user) copier(flags, more string) string {
	return u.subject("copier", fmt.Sprintf("[%q, %s]", u.keeper(), flags), more+"budgets: {patience: 1s}")
}

func copies(more ...string) []string {
	return append([]string{"--matrix", testdata + "copies"}, more...)
}

func cells(ids ...string) (flags []string) {
	for _, id := range ids {
		flags = append(flags, "--cell", id)
	}
	return flags
}

func TestALeaderIsRestartedWithoutWaitingForItsLease(t *testing.T) {
	u := newUser(t)
	u.verify(1, append(copies("--subject", u.copier("-elect", ""), "--faults"), cells("copies/unmet", "copies/copy")...)...)
	outcomes := u.outcomes()
	u.Expect(outcomes).To(And(HaveKeyWithValue("copies/unmet", reports.Failed), HaveKey("copies/copy/name=first+crash-1-copier"), HaveKey("copies/copy/name=second+crash-1-copier")))
	delete(outcomes, "copies/unmet")
	u.Expect(outcomes).To(HaveEach(reports.Passed))
}

func TestWhatEnvtestLacksIsNotTheSubjectsFault(t *testing.T) {
	u := newUser(t)
	chosen := cells("copies/namespaces", "copies/account", "copies/source-deleted", "copies/bound-pod", "copies/rollout")
	u.Expect(u.verify(2, append(copies("--subject", u.copier("", "")), chosen...)...)).To(ContainSubstring("the kubelet or controller that this cluster lacks"))
	u.Expect(u.outcomes()).To(Equal(map[string]reports.Outcome{
		"copies/namespaces": reports.Passed, "copies/account/name=first": reports.Passed, "copies/account/name=second": reports.Passed,
		"copies/source-deleted": reports.Passed, "copies/bound-pod": reports.Passed, "copies/rollout": reports.Error,
	}))
	// No garbage collector would remove this one's copy.
	u.Expect(u.verify(1, copies("--subject", u.copier("-orphans", ""), "--cell", "copies/source-deleted")...)).To(ContainSubstring("COPY-3 broken"))
}

func TestARoleBoundToEditHasItsRights(t *testing.T) {
	u := newUser(t)
	const rights = `    serviceAccount: system/keeper
    rbac:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: keeper}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
        subjects: [{kind: ServiceAccount, namespace: system, name: keeper}]
`
	u.verify(0, copies("--subject", u.copier("", rights), "--cell", "copies/copy/name=first")...)
	u.Expect(u.report().Subject.Access).To(ConsistOf(And(HaveField("ServiceAccount", "system/keeper"), HaveField("Forbidden", BeEmpty()))))
}

func TestVersionsAndNamesakesOfAKind(t *testing.T) {
	u := newUser(t)
	subject := u.subject("buyer", fmt.Sprintf(`[%q, "-address=${webhook.address}", "-certs=${webhook.certDir}"]`, u.keeper()), "budgets: {patience: 1s}")
	u.verify(1, "--matrix", testdata+"versions", "--subject", subject)
	u.Expect(u.outcomes()).To(Equal(map[string]reports.Outcome{
		"versions/namesakes": reports.Passed, "versions/other-version": reports.Passed, "versions/wrong-size": reports.Failed, "versions/restart": reports.Passed,
	}))
}
