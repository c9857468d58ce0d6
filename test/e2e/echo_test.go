package e2e_test

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
	"github.com/fleetproof/fleetproof/suites"
)

const (
	echoFolder   = "testdata/echo"
	atFirst      = "echo/twice/when=at-first"
	afterRestart = "echo/twice/when=after-restart"
)

//go:embed testdata/echo
var embedded embed.FS

func echoRequest(t *testing.T) suites.Request {
	folder, err := fs.Sub(embedded, echoFolder)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return suites.Request{MatrixFS: []fs.FS{folder}}
}

// echo keeps the contract only if its fake takes the message.
func echo(ctx context.Context, config *rest.Config) error {
	contract, err := matrix.ReadContract(echoFolder)
	if err != nil {
		return err
	}
	fake, tell, err := suites.StartFake(ctx, config, contract, "echo", nil)
	if err == nil {
		err = tell("Repeat", matrix.Object{"times": 2})
	}
	if err == nil {
		<-fake.Done()
	}
	return err
}

func TestAFakeFromYAMLRunsAsAProcess(t *testing.T) {
	u := newUser(t)
	folder, err := filepath.Abs(echoFolder)
	u.Expect(err).NotTo(HaveOccurred())
	subject := u.subject("echo", fake(fmt.Sprintf(`yaml, --matrix, %q, --role, echo, --options, "{times: 2}"`, folder)), "")
	u.Expect(u.verify(0, "--matrix", folder, "--subject", subject)).To(And(MatchRegexp(`echo +echo +subject +conformant`), Not(MatchRegexp(`claim|fulfilment|unsupported`))))
	u.hasVerdicts(map[string]string{atFirst: "passed", afterRestart: "passed"})
}

func TestGoTestPicksOneCell(t *testing.T) {
	if out := os.Getenv(innerTest); out != "" {
		request := echoRequest(t)
		request.Out = out
		suites.Verify(t, "echo", echo, request)
		return
	}
	u := newUser(t)
	u.cwd = "."
	goTest := func(code int, cell string) string {
		return u.run(code, "env", innerTest+"="+u.out, os.Args[0], "-test.v", "-test.run", path.Join(t.Name(), cell))
	}
	u.Expect(goTest(0, "")).To(ContainSubstring("--- PASS: " + t.Name() + "/" + atFirst))
	u.Expect(u.report().Run.Partial).To(BeFalse())
	u.Expect(goTest(0, afterRestart)).To(And(ContainSubstring("--- PASS: "+t.Name()+"/"+afterRestart), Not(ContainSubstring(atFirst))))
	u.hasVerdicts(map[string]string{afterRestart: "passed"})
	u.Expect(u.report().Run.Partial).To(BeTrue())
	u.Expect(goTest(1, "echo/thrice")).To(ContainSubstring("go test chose none of the cells"))
	u.Expect(u.outcomes()).To(HaveEach(reports.NotRun))
}

// listener takes the errors that would fail a test.
type listener struct {
	testing.TB
	heard string
}

func (l *listener) Error(arguments ...any) { l.heard += fmt.Sprint(arguments...) }

func TestAManagerThatCannotRestartIsToldOfSkipNameValidation(t *testing.T) {
	t.Parallel()
	var started atomic.Bool
	once := func(ctx context.Context, config *rest.Config) error {
		if started.Swap(true) {
			// These are controller-runtime's words. Its manager is no dependency of this module.
			panic(errors.New("controller with name echo already exists. Controller names must be unique to avoid multiple controllers reporting the same metric"))
		}
		return echo(ctx, config)
	}
	test, request := &listener{TB: t}, echoRequest(t)
	request.Filter.Cells = []string{afterRestart}
	suites.Verify(test, "echo", once, request)
	NewWithT(t).Expect(test.heard).To(ContainSubstring("SkipNameValidation"))
}
