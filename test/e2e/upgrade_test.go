package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnUpgradeSwitchesTheProgramAndTheCRDs(t *testing.T) {
	u := newUser(t)
	folder, err := filepath.Abs("testdata/upgrade")
	u.Expect(err).NotTo(HaveOccurred())
	// A fake in YAML serves as each release of the subject.
	release := func(stamp, when string) string {
		dir := u.t.TempDir()
		user{WithT: u.WithT, dir: dir}.write("contract.yaml", fmt.Sprintf(`{apiVersion: fleetproof/v1, kind: Contract, name: release, version: "1", title: A release,
  kinds: [{apiVersion: example.com/v1, kind: Thing, resource: things}], clauses: [{id: A, role: other, level: MUST, source: Test, text: A}],
  roles: [{name: other}, {name: stamper, fake: {reactors: [{kind: Thing, when: %q, patch: {merge: {stamp: %s}}}]}}]}`, when, stamp))
		u.Expect(os.Mkdir(dir+"/scenarios", 0o700)).To(Succeed())
		user{WithT: u.WithT, dir: dir}.write("scenarios/a.yaml", `{apiVersion: fleetproof/v1, kind: Scenario, id: release/a, title: A, clauses: [A],
  steps: [{never: {kind: Thing, match: {stamp: other}}}]}`)
		return fake("yaml, --role=stamper, --matrix=" + dir)
	}
	present := release("new", "!has(object.stamp) || object.metadata.name.startsWith('restamped')")
	u.Expect(u.verify(2, "--matrix", folder, "--subject", u.subject("stamper", present, ""), "--upgrade")).To(ContainSubstring("--upgrade needs a process that names its release before this one"))

	previous := release("old", "!has(object.stamp) && !object.metadata.name.startsWith('missed')")
	subject := u.subject("stamper", present, fmt.Sprintf("    previous: {command: %s, crds: %s/old-crds}\nbudgets: {patience: 1s}", previous, folder))
	u.verify(1, "--matrix", folder, "--subject", subject, "--upgrade")
	u.hasVerdicts(map[string]string{
		"upgrade/stamps/first=left":      "passed",
		"upgrade/stamps/first=restamped": `failed STAMP: .*"new", not "old"`,
		"upgrade/stamps/first=missed":    "failed STAMP: .*it failed on the previous release",
	})
	u.Expect(u.report().Run.Upgrade).To(BeTrue())
}
