package e2e_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// keeperClient is the start of each Python subject here.
const keeperClient = `import base64, json, os, ssl, subprocess, time, urllib.error, urllib.request
config = json.load(open(os.environ["KUBECONFIG"]))
cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
def call(method, path, body=None):
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
    url = cluster["server"] + "/api/v1/namespaces/default/configmaps" + path
    try:
        return opener.open(urllib.request.Request(url, body and json.dumps(body).encode(), {"Authorization": "Bearer " + token, "Content-Type": kind}, method=method))
    except urllib.error.HTTPError as refusal:
        return refusal
def added():
    return (event["object"]["metadata"]["name"] for event in map(json.loads, call("GET", "?watch=true")) if event["type"] == "ADDED")
def touch(name, **metadata):
    call("PATCH", "/" + name, {"metadata": metadata, "data": {"touched": "yes"}})
`

const (
	createLocked = `{create: {object: {kind: ConfigMap, metadata: {name: locked}}, as: locked}}`
	leftAlone    = `{name: left-alone, never: {of: locked, match: {data: {touched: "yes"}}}}`
	createOpen   = `{create: {object: {kind: ConfigMap, metadata: {name: open}}, as: open}}`
	getsTouched  = `{eventually: {of: open, match: {data: {touched: "yes"}}, count: 1}}`
)

// python verifies a Python program against a contract of one cell with these steps.
func (u user) python(code int, program string, steps ...string) string {
	return u.pythonCells(code, program, "", map[string][]string{"one": steps})
}

// pythonCells is python for cells by name, which run at the same time. more is added to the subject file.
func (u user) pythonCells(code int, program, more string, cells map[string][]string) string {
	u.needsPython()
	u.Expect(os.MkdirAll(filepath.Join(u.dir, "demo", "scenarios"), 0o700)).To(Succeed())
	u.write("demo/contract.yaml", `{apiVersion: fleetproof/v1, kind: Contract, name: demo, version: "1", title: Demo, concurrent: `+strconv.FormatBool(len(cells) > 1)+`,
  kinds: [{apiVersion: v1, kind: ConfigMap, resource: configmaps, namespaced: true}], roles: [{name: keeper, reads: [ConfigMap]}],
  clauses: [{id: KEEP-1, role: keeper, level: MUST, source: Design, text: The keeper touches only what is open.}]}`)
	for name, steps := range cells {
		u.write("demo/scenarios/"+name+".yaml", `{apiVersion: fleetproof/v1, kind: Scenario, id: demo/`+name+`, title: A cell, clauses: [KEEP-1], steps: [`+strings.Join(steps, ", ")+`]}`)
	}
	u.write("keeper.py", keeperClient+program)
	return u.verify(code, "--matrix", filepath.Join(u.dir, "demo"), "--subject", u.subject("keeper", "[python3, keeper.py]", more))
}

func TestASubjectThatIsSeenToBeSlowIsWatchedForLonger(t *testing.T) {
	u := newUser(t)
	output := u.python(1, "for name in added():\n    time.sleep(0.8)\n    touch(name)\n", createOpen, getsTouched, createLocked, leftAlone)
	u.Expect(output).To(ContainSubstring("KEEP-1 broken at left-alone"))
}

func TestASubjectThatAnotherCellWakesIsNotTakenForSlow(t *testing.T) {
	u := newUser(t)
	const program = `seen = []
for name in added():
    seen.append(name)
    for other in seen if name.startswith("open") else []:
        touch(other)
`
	ownOpen := strings.Replace(createOpen, "name: open", `name: "open-$(cell)"`, 1)
	u.pythonCells(0, program, "", map[string][]string{
		"bystander": {strings.Replace(createLocked, "name: locked", `name: "locked-$(cell)"`, 1), `{eventually: {of: locked, count: 1}}`},
		"waker":     {`{settle: {}}`, ownOpen, getsTouched},
	})
	u.Expect(u.report().Results).To(HaveEach(HaveField("Silences", BeEmpty())))
}

func TestAWriteLongAfterTheLastRestIsJudged(t *testing.T) {
	u := newUser(t)
	// Its finalizer makes teardown last until the write.
	const program = `for name in filter("locked".__eq__, added()):
    call("PATCH", "/locked", {"metadata": {"finalizers": ["example.com/keep"]}}).read()
    time.sleep(2)
    call("POST", "", {"metadata": {"name": "copy"}}).read()
    call("PATCH", "/locked", {"metadata": {"finalizers": None}}).read()
`
	cells := map[string][]string{"one": {createLocked, `{name: no-copy, never: {kind: ConfigMap, name: copy}}`}}
	u.Expect(u.pythonCells(1, program, "budgets: {patience: 200ms}", cells)).To(ContainSubstring("KEEP-1 broken at no-copy"))
}

func TestAWriteThatFollowsARefusalAndABackoffIsJudged(t *testing.T) {
	u := newUser(t)
	const program = `for name in added():
    touch(name, resourceVersion="1")
    call("GET", "/" + name).read()
    time.sleep(1)
    touch(name)
`
	u.Expect(u.python(1, program, createLocked, leftAlone)).To(ContainSubstring("KEEP-1 broken at left-alone"))
}

func TestASubjectThatRunsAwayIsStopped(t *testing.T) {
	u := newUser(t)
	const program = `for name in added():
    for n in range(2 if name.startswith(("locked", "copy")) else 0):
        call("POST", "", {"metadata": {"generateName": "copy-"}}).read()
`
	// However slow the machine, the limit has to come before the end of a budget.
	output := u.pythonCells(2, program, "budgets: {settle: 10m, cleanup: 10m}", map[string][]string{"one": {createLocked, leftAlone}})
	u.Expect(output).To(ContainSubstring("keeper ran away: it passed the limit of 1040 new objects"))
}

func TestAChildInASessionOfItsOwnEndsWithTheRun(t *testing.T) {
	u := newUser(t)
	if _, err := os.Stat("/proc/self"); err != nil {
		t.Skip("only Linux shows such a child")
	}
	pidFile := filepath.Join(u.dir, "child.pid")
	u.python(0, `child = subprocess.Popen(["sleep", "300"], start_new_session=True)
print(child.pid, end="", file=open(`+strconv.Quote(pidFile)+`, "w"), flush=True)
for name in added():
    touch(name)
`, createOpen, getsTouched)
	text, err := os.ReadFile(pidFile)
	u.Expect(err).NotTo(HaveOccurred())
	u.Eventually(func() bool {
		// Nobody may be there to collect its exit.
		state, err := os.ReadFile("/proc/" + string(text) + "/stat")
		return err != nil || strings.Contains(string(state), ") Z ")
	}, "10s").Should(BeTrue())
}
