package framework

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Worker runs cases on clusters of its own, each of which starts with the first case that needs it.
// The subject's processes stay up between cases. Cases may come from different plans.
type Worker struct {
	options Options
	hosts   []*host
	// furnished is a case whose contract, CRDs and setup the sites have.
	furnished *Case
	// failed is true once a cell has gone wrong, which makes the clusters' logs worth keeping.
	failed bool
	// soiled is true once a stage has ended in an error, and so may have left objects.
	soiled bool

	// mu guards what follows, because a fake may bring up a cluster at any time.
	mu       sync.Mutex
	sites    []*site
	programs []*program
}

// NewWorker returns a worker on the plan's backend that has started nothing yet. Close it when done.
func (p *Plan) NewWorker() *Worker { return &Worker{options: p.options} }

// Close stops the subject, and deletes the clusters or takes off them what the run added.
func (w *Worker) Close() error {
	faults := []error{w.closeSites(false)}
	for _, h := range w.hosts {
		if w.failed && w.options.Out != "" && h.ExportLogs != nil && !h.Local() {
			faults = append(faults, h.ExportLogs(filepath.Join(w.options.Out, ClusterLogsDir, h.Name)))
		}
		h.Soiled = w.soiled || faults[0] != nil
		faults = append(faults, h.Delete())
	}
	w.hosts = nil
	return errors.Join(faults...)
}

// ClusterLogsDir is the folder, beside the report, for the logs of clusters on which something went wrong.
const ClusterLogsDir = reports.CellsDir + "/_clusters"

func (w *Worker) closeSites(clustersStay bool) error {
	faults := []error{w.stopPrograms(stopGrace, everyProgram)}
	for _, s := range w.sites {
		faults = append(faults, s.close(clustersStay))
	}
	w.sites, w.furnished = nil, nil
	return errors.Join(faults...)
}

func everyProgram(*program) bool { return true }

// stopPrograms stops them all at once, since each may take its grace.
func (w *Worker) stopPrograms(grace time.Duration, chosen func(*program) bool) error {
	var stopping errgroup.Group
	w.mu.Lock()
	w.programs = slices.DeleteFunc(w.programs, func(p *program) bool {
		stop := chosen(p)
		if stop {
			stopping.Go(func() error { return p.stop(grace) })
		}
		return stop
	})
	w.mu.Unlock()
	return stopping.Wait()
}

func (w *Worker) running() []*program {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.programs)
}

func (w *Worker) allSites() []*site {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.sites)
}

// site returns the cluster at a place, or the one that a cell has built under that name, or nil.
func (w *Worker) site(place string) *site {
	for _, s := range w.allSites() {
		if s.place == place || (s.place == matrix.OnMember && s.Name == place) {
			return s
		}
	}
	return nil
}

// Run runs one case, and saves its result if the plan has an output folder.
// An error means that no further case can be trusted on this worker.
func (w *Worker) Run(ctx context.Context, c *Case) (reports.Result, error) {
	trials, err := w.run(ctx, []*Case{c})
	return trials[0].result, err
}

// run runs cases that can share a stage.
func (w *Worker) run(ctx context.Context, cases []*Case) (trials []*trial, fatal error) {
	s := &stage{Case: cases[0], worker: w}
	if s.Unsupported == "" {
		fatal = w.addHosts(ctx, s.Case)
	}
	var supported []*Case
	for _, c := range cases {
		t, reason := &trial{Case: c, stage: s, result: c.notRun()}, c.Unsupported
		if reason == "" && fatal == nil {
			reason = c.unmetOn(w.hosts)
		}
		if trials = append(trials, t); reason != "" {
			t.result.Outcome, t.result.Message = reports.Unsupported, reason
		} else {
			s.trials, supported = append(s.trials, t), append(supported, c)
		}
	}
	if len(supported) > 0 && fatal == nil {
		if err := s.plan.budget.reserve(supported); err != nil {
			return trials, err
		}
		if fatal = w.prepare(ctx, s.Case); fatal == nil {
			fatal = s.run(ctx)
			w.soiled = w.soiled || len(s.live()) > 0
		}
	}
	var unsaved error
	for _, t := range trials {
		if fatal != nil && t.result.Outcome == reports.NotRun && ctx.Err() == nil {
			t.result.Outcome, t.result.Message = reports.Error, fatal.Error()
		}
		w.failed = w.failed || t.result.Outcome == reports.Failed || t.result.Outcome == reports.Error
		if err := t.save(); err != nil {
			unsaved = fmt.Errorf("save the result: %w", err)
		}
	}
	return trials, errors.Join(fatal, unsaved)
}

// clustersWanted covers the other cases of the contract too, so that their clusters start together.
func (c *Case) clustersWanted() int { return 1 + max(c.members, c.plan.members[c.contract]) }

// prepare leaves clusters that are ready for the case, on which only processes that it needs are running.
func (w *Worker) prepare(ctx context.Context, c *Case) error {
	if earlier := w.furnished; earlier != nil && (len(w.sites) < c.clustersWanted() || !earlier.furnishesLike(c)) {
		if err := w.closeSites(true); err != nil {
			return err
		}
	}
	if w.furnished == nil {
		if err := w.openSites(ctx, c); err != nil {
			return err
		}
	}
	group, starting := errgroup.WithContext(ctx)
	group.Go(func() error {
		return w.stopPrograms(stopGrace, func(p *program) bool { return !slices.Contains(c.processes, p.spec) || p.key != c.processKey(p.spec) })
	})
	for _, s := range w.sites {
		group.Go(func() error { return s.collectGarbage(starting, c.contract, slices.Contains(c.collected, s.place)) })
	}
	return group.Wait()
}

func (w *Worker) addHosts(ctx context.Context, c *Case) error {
	wanted := c.clustersWanted()
	var names []string
	for _, cluster := range w.options.Topology.Clusters()[min(len(w.hosts), wanted):wanted] {
		names = append(names, cluster.Name)
	}
	made, err := clusters.CreateAll(ctx, w.options.Backend, names...)
	for _, cluster := range made {
		h, fault := newHost(cluster, matrix.Place(len(w.hosts)))
		w.hosts, err = append(w.hosts, h), errors.Join(err, fault)
	}
	return err
}

func (w *Worker) openSites(ctx context.Context, c *Case) error {
	opened := make([]*site, c.clustersWanted())
	var group errgroup.Group
	for i := range opened {
		group.Go(func() (err error) {
			opened[i], err = openSite(ctx, w.hosts[i], c)
			return err
		})
	}
	err := group.Wait()
	w.sites = slices.DeleteFunc(opened, func(s *site) bool { return s == nil })
	if err != nil {
		return errors.Join(err, w.closeSites(true))
	}
	w.furnished = c
	c.plan.seen.note(w.sites)
	return nil
}
