package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/runner"
	"github.com/fleetproof/fleetproof/reports"
)

// session runs cells of the draft as it stands, all on one cluster.
type session struct {
	*draft
	load     func(contract, subject string) (framework.Options, error)
	progress io.Writer
	// scratch holds a folder for each version of the draft, and versions counts those.
	scratch  string
	versions int
	worker   *runner.Worker
	// scrub takes out the secrets that the last run has met.
	scrub func(string) string
}

func (s *session) say(format string, arguments ...any) {
	_, _ = fmt.Fprintf(s.progress, format+"\n", arguments...)
}

// plan loads the draft as a user's run would.
func (s *session) plan(probing bool) (*plan.Plan, error) {
	s.versions++
	dir := filepath.Join(s.scratch, strconv.Itoa(s.versions))
	files, err := s.render(dir, probing)
	if err != nil {
		return nil, err
	}
	subject, err := writeNew(dir, files)
	if err != nil {
		return nil, err
	}
	options, err := s.load(dir, subject)
	if err != nil {
		return nil, err
	}
	// Its messages would name cells and files that the user never sees.
	options.Progress = nil
	return plan.New(options)
}

// run returns the result of a case, and its record if its steps began.
func (s *session) run(ctx context.Context, c *plan.Case) (result reports.Result, recorded *record.Cell, err error) {
	if s.worker == nil {
		s.worker = runner.NewWorker(c.Plan)
	}
	c.Plan.Recorded = func(_ *plan.Case, cell *record.Cell, _ reports.Result) { recorded = cell }
	result, err = s.worker.Run(ctx, c)
	s.scrub = c.Plan.Scrub
	return result, recorded, cmp.Or(context.Cause(ctx), err)
}

// probe runs a scenario of templates/probes.yaml on a newly started operator.
func (s *session) probe(ctx context.Context, name string) (probe, error) {
	p, err := s.plan(true)
	if err != nil {
		return probe{}, err
	}
	for _, c := range p.Cases {
		if c.ID != s.Name+"/"+name {
			continue
		}
		result, recorded, err := s.run(ctx, c)
		if err == nil && recorded == nil {
			err = errors.New(result.Message)
		}
		return probe{recorded, result}, err
	}
	return probe{}, fmt.Errorf("there is no probe %s", name)
}

// clauses returns the ids of those in force, which also shows that the draft loads.
func (s *session) clauses() (ids []string, err error) {
	p, err := s.plan(false)
	if err != nil {
		return nil, err
	}
	for _, clause := range p.Cases[0].Contract.Clauses {
		ids = append(ids, clause.ID)
	}
	return ids, nil
}

func (s *session) close() (err error) {
	if s.worker != nil {
		err = s.worker.Close()
	}
	return errors.Join(err, os.RemoveAll(s.scratch))
}
