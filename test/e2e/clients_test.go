package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

// tellsRightFromWrong runs a program of testdata/clients both ways.
func (u user) tellsRightFromWrong(interpreter, name string) {
	text, err := os.ReadFile("testdata/clients/" + name)
	u.Expect(err).NotTo(HaveOccurred())
	u.write(name, string(text))
	verify := func(code int, way string) string {
		return u.verify(code, copies("--subject", u.subject("copier", fmt.Sprintf("[%q, %s, %s]", interpreter, name, way), "budgets: {start: 1m}"), "--cell", "copies/copy")...)
	}
	verify(0, "right")
	u.Expect(u.outcomes()).To(And(HaveLen(2), HaveEach(reports.Passed)))
	u.Expect(verify(1, "wrong")).To(And(ContainSubstring("COPY-1 broken at own-fields"), ContainSubstring("copier changed data.seen of ConfigMap")))
}

func TestASubjectOnTheOfficialPythonClient(t *testing.T) {
	u := newUser(t)
	// Debian's package is for Debian's Python, which need not be the first on PATH.
	pythons := []string{"python3", "/usr/bin/python3"}
	i := slices.IndexFunc(pythons, func(python string) bool { return u.command(python, "-c", "import kubernetes.watch").Run() == nil })
	if i < 0 {
		t.Skip("the Python package kubernetes is not installed")
	}
	u.tellsRightFromWrong(pythons[i], "copier.py")
}

func TestASubjectOnTheOfficialJavaScriptClient(t *testing.T) {
	u := newUser(t)
	modules, err := filepath.Abs(root + "/bin/clients/node_modules")
	u.Expect(err).NotTo(HaveOccurred())
	if _, err := os.Stat(modules + "/@kubernetes/client-node"); err != nil {
		t.Skip("@kubernetes/client-node is not installed; run make clients")
	}
	u.Expect(os.Symlink(modules, u.dir+"/node_modules")).To(Succeed())
	u.tellsRightFromWrong("node", "copier.mjs")
}
