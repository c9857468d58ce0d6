// Package process starts programs that cannot outlive the harness.
package process

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"al.essio.dev/pkg/shellescape"
)

// launcher replaces itself with the program, leaving a reaper in the same process group.
// The reaper reads a FIFO whose only writer is the harness, so it wakes however the harness ends.
// Opening the FIFO read-write first keeps the second open from blocking if that has already happened.
const launcher = `#!/bin/sh
%[3]s
echo $$ >%[2]s/pid || exit
exec 4<>%[2]s/leash 3<%[2]s/leash 4>&-
(trap '' HUP INT TERM; read -r _ <&3; [ -z "$%[4]s" ] || for f in $(grep -ls %[5]s= /proc/[0-9]*/environ); do f=${f%%/*}; kill -s KILL "${f##*/}"; done
kill -s KILL -- -$$) </dev/null >/dev/null 2>&1 &
[ -z "$%[4]s" ] || export %[5]s=1
exec %[1]s "$@" 3<&-
`

// dirCleaner removes a folder that a harness which was killed has left, once the reaper has had time to stop its writers.
// It is a process apart, because the folder is in use before the program starts, and the reaper dies with the program.
const dirCleaner = `trap '' HUP INT TERM; read -r _; [ ! -e "$0" ] || { sleep 1; rm -rf -- "$0"; }`

// Leash ties one program, and all that it starts, to the life of the harness.
type Leash struct {
	// Dir is a scratch folder that goes when the program does.
	Dir string

	pipe *os.File
	// cleanDir sets the dirCleaner going when it is closed.
	cleanDir io.Closer
	cut      sync.Once
}

// uncut keeps each leash reachable. The garbage collector would close its pipe, and so end a program that is still in use.
var uncut sync.Map

// NewLeash prepares to run a program. Start Path in its place, as the leader of a new process group.
// With no program, Path takes it as the first argument.
// When help is not empty, Path prints it for --help instead of running the program.
// env holds NAME=VALUE pairs to add to its environment.
func NewLeash(program, help string, env ...string) (*Leash, error) {
	dir := filepath.Join(os.TempDir(), "fleetproof-"+rand.Text()[:12])
	cleanDir, err := startDirCleaner(dir)
	if err != nil {
		return nil, err
	}
	leash := &Leash{Dir: dir, cleanDir: cleanDir}
	var prelude string
	if help != "" {
		prelude = fmt.Sprintf(`[ "$*" = --help ] && echo %s && exit`, shellescape.Quote(help))
	}
	if len(env) > 0 {
		prelude += "\nexport " + shellescape.QuoteCommand(env)
	}
	if program != "" {
		program = shellescape.Quote(program)
	}
	script := fmt.Sprintf(launcher, program, shellescape.Quote(dir), prelude, followVariable, leash.marker())
	fifo := filepath.Join(dir, "leash")
	if err = os.Mkdir(dir, 0o700); err != nil {
		return nil, errors.Join(err, cleanDir.Close())
	}
	if err = errors.Join(syscall.Mkfifo(fifo, 0o600), writeExecutable(leash.Path(), script)); err == nil {
		leash.pipe, err = os.OpenFile(fifo, os.O_RDWR, 0)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir), cleanDir.Close())
	}
	uncut.Store(leash, nil)
	return leash, nil
}

func startDirCleaner(dir string) (io.Closer, error) {
	cmd := exec.Command("/bin/sh", "-c", dirCleaner, dir) //nolint:gosec,noctx // The script is fixed, and has to outlast the harness.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	go func() { _ = cmd.Wait() }()
	return input, nil
}

// writeExecutable blocks forks while the file is open: a child that inherited it
// would make running the file fail with "text file busy".
func writeExecutable(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700) //nolint:gosec // It has to be executable.
}

// followVariable asks the launcher to put the leash's marker in the environment. Every descendant inherits
// that, so on Linux one that has left the process group can still be found.
const followVariable = "FLEETPROOF_FOLLOW"

func (l *Leash) marker() string {
	return strings.ToUpper(strings.ReplaceAll(filepath.Base(l.Dir), "-", "_"))
}

// Path is the file to start.
func (l *Leash) Path() string { return filepath.Join(l.Dir, "run") }

// Cut kills the program's process group and removes Dir. Later calls do nothing.
func (l *Leash) Cut() {
	l.cut.Do(func() {
		// The reaper would do the same, but callers need it done on return.
		if text, err := os.ReadFile(filepath.Join(l.Dir, "pid")); err == nil {
			if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && pid > 1 {
				_ = syscall.Kill(-pid, syscall.SIGKILL)
			}
		}
		uncut.Delete(l)
		_ = l.pipe.Close()
		_ = os.RemoveAll(l.Dir)
		_ = l.cleanDir.Close()
	})
}
