package steps

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
)

// metricReader turns the readings of a metric into versions, so that an expectation treats samples as it does objects.
type metricReader struct {
	*Run
	step *record.Step
	// live holds the latest version of each sample, by its labels.
	live map[types.UID]history.Version
	read time.Time
}

func (m *metricReader) scrape(ctx context.Context) error {
	name := m.step.Expectation().Metric
	samples, err := m.Set.Metric(ctx, name)
	if err != nil {
		return fmt.Errorf("read the metric %s: %w", name, err)
	}
	m.read, m.exported[name] = time.Now(), m.exported[name] || len(samples) > 0
	m.step.Until++
	gone := maps.Clone(m.live)
	for id, fields := range samples {
		object := &unstructured.Unstructured{Object: fields}
		object.SetKind("sample")
		object.SetName(id)
		object.SetUID(types.UID(id))
		if delete(gone, object.GetUID()); !reflect.DeepEqual(m.live[object.GetUID()].Object, object) {
			m.live[object.GetUID()] = history.Version{Change: history.Updated, Object: object, Revision: m.step.Until, At: m.read}
			m.step.Samples = append(m.step.Samples, m.live[object.GetUID()])
		}
	}
	for uid, version := range gone {
		version.Change, version.Revision = history.Removed, m.step.Until
		m.step.Samples = append(m.step.Samples, version)
		delete(m.live, uid)
	}
	return nil
}

// metric reads one until it is as an eventually says, or for as long as it takes the subject to settle.
func (r *Run) metric(ctx context.Context, step *record.Step) error {
	step.From, step.Saved = 1, maps.Clone(r.saved)
	reader := &metricReader{Run: r, step: step, live: map[types.UID]history.Version{}}
	expectation, wanted := check.NewExpectation(r.Contract.Contract, r.Schemas, r.Script, *step, step.From), step.Eventually != nil
	seek := func() (bool, error) {
		if err := reader.scrape(ctx); err != nil {
			return false, err
		}
		return expectation.Seek(step.Samples, wanted)
	}
	found, err := seek()
	switch {
	case err != nil || found:
	case wanted:
		// The subject's own work for each reading would keep it from rest, so they are far apart.
		const period = 4 * settle.ShortSilence
		err = r.await(ctx, step.Step, r.Plan.Subject.Budgets.Patience+expectation.After, func() (bool, error) {
			if time.Since(reader.read) < period {
				return false, nil
			}
			return seek()
		})
	default:
		if err = r.settle(ctx, max(r.hold(), expectation.After)); err == nil {
			found, err = seek()
		}
	}
	switch {
	case err == nil && found && !wanted:
		return errCheckFailed
	case err == nil && !r.exported[expectation.Metric]:
		return fmt.Errorf("no sample of %s has been seen in this cell, so a misspelt name would pass too; first wait for one", expectation.Metric)
	}
	return err
}
