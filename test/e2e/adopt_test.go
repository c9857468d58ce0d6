package e2e_test

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestATeamAdoptsTheGateBeforeItHasFixedAnything(t *testing.T) {
	u := newUser(t)
	subject, cell := u.dir+"/subject.yaml", "claim/policy-deleted/kind=PlacementPolicy"
	u.run(0, binary, "init", "--out", subject, "--role", "issuer", "--", binary, "fake", "issuer", "--no-cleanup")
	u.Expect(u.run(2, binary, "init", "--out", subject)).To(ContainSubstring("is left as it is"))
	u.verify(1, "--subject", subject, "--cell", cell, "--write-gaps", subject)
	u.verify(0, "--subject", subject, "--cell", cell)
	u.Expect(u.outcomes()).To(HaveEach(reports.KnownGap))
}

func TestShardsMergeAndAMissingOneShows(t *testing.T) {
	u := newUser(t)
	for _, n := range []string{"1", "2"} {
		u.run(0, binary, "verify", "--label-filter", "spike && schema", "--shard", n+"/2", "--out", u.dir+"/"+n)
	}
	u.run(2, binary, "report", "merge", u.dir+"/1", "--out", u.out)
	u.Expect(u.outcomes()).To(ContainElement(reports.NotRun))
	u.run(0, binary, "report", "merge", u.dir+"/1", u.dir+"/2", "--out", u.out)
	u.Expect(u.outcomes()).To(HaveEach(BeElementOf(reports.Passed, reports.KnownGap)))
	u.run(0, binary, "report", "validate", u.out)

	u.run(0, binary, "verify", "--subject", "hardened", "--label-filter", "spike && schema", "--out", u.dir+"/hardened")
	u.Expect(u.run(0, binary, "report", "diff", u.out, u.dir+"/hardened")).To(MatchRegexp(`(?s)Gaps closed.*terms-presence`))
	u.Expect(u.run(1, binary, "report", "diff", u.dir+"/hardened", u.out)).To(ContainSubstring("Gaps opened"))
}

func TestThePublishedReportsAreValidAndMakeASite(t *testing.T) {
	u := newUser(t)
	u.run(0, "sh", "-c", binary+" report validate examples/reports/*.json")
	u.run(0, binary, "report", "site", "examples/reports", "--out", u.out)
	u.Expect(os.ReadFile(u.out + "/badges/kubefleet-hub-agent/latest/claim/issuer.svg")).To(ContainSubstring("not conformant"))
}

func TestEvidenceHoldsNoTokenOrLocalPath(t *testing.T) {
	u := newUser(t)
	u.write("leaky.sh", "#!/bin/sh\necho in $PWD; cat \"$KUBECONFIG\"; echo; cat \"$1\" | tee token\nexec "+binary+" fake provisioner --mode Ignore\n")
	u.cwd = u.dir
	u.verify(1, "--subject", u.subject("provisioner", `[./leaky.sh, "${hub.tokenFile}"]`, "budgets: {patience: 100ms}"), "--cell", "claim/fulfil")
	token, err := os.ReadFile(u.dir + "/token")
	u.Expect(token, err).NotTo(BeEmpty())
	u.Expect(filepath.Join(u.out, u.report().Results[0].Evidence, "process-provisioner.log")).To(BeARegularFile())
	u.Expect(fs.WalkDir(os.DirFS(u.out), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, err := fs.ReadFile(os.DirFS(u.out), path)
			u.Expect(string(text), err).NotTo(Or(ContainSubstring(string(token)), ContainSubstring(u.dir), ContainSubstring(u.temp)), path)
		}
		return err
	})).To(Succeed())
}

func TestAProductionProvisionerHasItsRightsAndItsBudgetChecked(t *testing.T) {
	u := newUser(t)
	u.run(0, "sh", "-c", `cp examples/slow-provider/*.yaml "$0" && go build -o "$0/bin/" ./examples/slow-provider`, u.dir)
	subject := u.dir + "/subject.yaml"
	u.Expect(u.verify(2, "--subject", subject, "--max-clusters", "5")).To(ContainSubstring("--max-clusters"))
	u.verify(0, "--subject", subject, "--contract", "claim", "--label-filter", "core", "--max-clusters", "5")
	for _, clause := range u.report().Contracts[0].Clauses {
		if clause.Role == "provisioner" && clause.Level == "MUST" {
			u.Expect(clause.Verdict).NotTo(Equal(reports.Untested), clause.ID)
		}
	}
	rights, err := os.ReadFile(u.dir + "/rbac.yaml")
	u.Expect(err).NotTo(HaveOccurred())
	u.write("rbac.yaml", strings.ReplaceAll(string(rights), "clusterclaims/status", "nothing"))
	u.Expect(u.verify(1, "--subject", subject, "--cell", "claim/fulfil")).To(MatchRegexp(`refused with 403:\s+patch clusterclaims.*/status`))
}

func TestAContractOfYourOwnNeedsNoGo(t *testing.T) {
	u := newUser(t)
	u.verify(0, "--matrix", "examples/hcp", "--subject", "examples/hcp/subject.yaml", "--require-complete")
	u.Expect(u.report().Contracts).To(ContainElement(HaveField("Roles", HaveEach(HaveField("Verdict", reports.Conformant)))))
}

func TestAnAttachedProcessIsStartedByHandAndNeverConforms(t *testing.T) {
	u := newUser(t)
	run := u.command(binary, "verify", "--out", u.out, "--subject", u.subject("provisioner", fake("provisioner"), ""), "--cell", "claim/fulfil", "--attach", "provisioner")
	said, err := run.StderrPipe()
	u.Expect(run.Start(), err).To(Succeed())
	lines := bufio.NewScanner(said)
	for lines.Scan() && !strings.HasPrefix(lines.Text(), "  cd ") {
	}
	byHand := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(lines.Text(), "&& env", "&& exec env", 1))
	u.Expect(byHand.Start()).To(Succeed())
	t.Cleanup(func() { _ = byHand.Wait() })
	rest, _ := io.ReadAll(said)
	u.Expect(run.Wait()).To(Succeed(), "%s", rest)
	u.Expect(string(rest)).To(ContainSubstring("export KUBECONFIG="))
	u.Expect(u.report().Run.Partial).To(BeTrue())
}
