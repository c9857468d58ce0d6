package e2e_test

import (
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/reports"
)

func TestASubjectThatFloodsItsLogAndIgnoresSIGTERMIsBoundedAndNamed(t *testing.T) {
	u := newUser(t)
	u.write("rude.sh", "#!/bin/sh\ntrap '' TERM\nyes flood | head -c 50000000\n"+binary+" fake provisioner --mode Ignore\nwhile sleep 1; do :; done\n")
	u.Expect(u.verify(1, "--subject", u.subject("provisioner", "[./rude.sh]", "budgets: {start: 1m, patience: 100ms}"), "--cell", "claim/fulfil")).
		To(And(ContainSubstring("Process provisioner flooded its log"), ContainSubstring("Process provisioner did not exit within 300ms of SIGTERM")))
	u.Expect(u.report().Subject.Remarks).To(HaveLen(2))
	log, err := os.ReadFile(u.out + "/" + u.report().Results[0].Evidence + "/process-provisioner.log")
	u.Expect(len(log), err).To(BeNumerically("<", 5<<20))
	u.Expect(string(log[:50])).To(MatchRegexp(`^\(the first \d+ bytes are dropped\)`))
}

func TestASubjectThatHangsIsBoundedAndNamed(t *testing.T) {
	u := newUser(t)
	u.needsPython()
	// It watches its kinds, and has a worker that is stuck for ever.
	u.write("hang.py", `#!/usr/bin/env python3
import http.server, subprocess, sys
subprocess.Popen([sys.argv[1], "fake", "provisioner", "--mode", "Ignore"])
class Busy(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200), self.end_headers(), self.wfile.write(b"controller_runtime_active_workers 1\n")
host, port = sys.argv[2].split(":")
http.server.HTTPServer((host, int(port)), Busy).serve_forever()
`)
	subject := u.subject("provisioner", `[./hang.py, "${fleetproof.executable}", "${address.m}"]`, "    metrics: http://${address.m}/metrics\nbudgets: {settle: 1s}")
	u.Expect(u.verify(2, "--subject", subject, "--cell", "claim/fulfil")).
		To(ContainSubstring("did not settle within 1s (see budgets.settle): provisioner reports controller_runtime_active_workers 1"))
	u.Expect(u.outcomes()).To(HaveEach(reports.Error))
}

func TestASubjectThatRetriesForEverIsNamed(t *testing.T) {
	u := newUser(t)
	// It never answers, so each pass after the first finds its own cluster in the way.
	const stuck = `call("POST", CLUSTERS, {"apiVersion": "cluster.kubernetes-fleet.io/v1beta1", "kind": "MemberCluster",
        "metadata": {"name": %q}, "spec": {"identity": {"kind": "User", "name": "agent"}}})
    raise OSError("lost its way")`
	verify := func(code int, cluster string) string {
		return u.verify(code, "--subject", u.script(`name = "script-" + uid`, fmt.Sprintf(stuck, cluster), "budgets: {settle: 3s}"), "--cell", "claim/joinable-name")
	}
	u.Expect(verify(2, "east")).To(ContainSubstring("did not settle within 3s (see budgets.settle): provisioner keeps retrying a request that fails"))
	// A breach that has been seen stands, although the subject never rests.
	u.Expect(verify(1, "east.example")).To(ContainSubstring("PROVISIONER-10 broken at name-can-join"))
}
