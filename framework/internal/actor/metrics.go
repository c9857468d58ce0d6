package actor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/fleetproof/fleetproof/matrix"
)

// direct never goes through a proxy: the subject is on this machine.
var direct = &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableCompression: true, IdleConnTimeout: time.Minute}}

func fetch(ctx context.Context, url string) ([]byte, error) {
	const maxBytes = 64 << 20
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := direct.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", url, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxBytes))
}

// queueMetrics show work that is queued or under way.
var queueMetrics = []string{"controller_runtime_active_workers", "workqueue_depth"}

var errNoQueues = errors.New("it exports neither workqueue_depth nor controller_runtime_active_workers")

// queued returns a sample of the program's metrics that shows work queued or under way, or "".
func (p *program) queued(ctx context.Context) (string, error) {
	samples, err := p.scrape(ctx, queueMetrics...)
	if err == nil && len(samples) == 0 {
		err = errNoQueues
	} else if err == nil {
		p.showsQueues.Store(true)
	}
	for _, sample := range samples {
		if sample.Value != 0 {
			return fmt.Sprint(sample.Metric, " ", sample.Value), nil
		}
	}
	return "", err
}

// scrape parses only the metrics with these names. A controller exports thousands of others, and each wait reads them.
func (p *program) scrape(ctx context.Context, names ...string) (model.Vector, error) {
	text, err := fetch(ctx, p.Metrics)
	if err != nil {
		return nil, err
	}
	var wanted bytes.Buffer
	for line := range bytes.Lines(text) {
		line = bytes.TrimLeft(line, " \t")
		if end := bytes.IndexAny(line, "{ \t"); end > 0 && slices.Contains(names, string(line[:end])) {
			wanted.WriteString(strings.TrimSpace(string(line)) + "\n")
		}
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&wanted)
	if err != nil {
		return nil, err
	}
	return expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
}

// Metric returns the samples of one, from every process that has metrics. Each is an object with labels and a value, under a name of its own.
func (s *Set) Metric(ctx context.Context, name string) (map[string]matrix.Object, error) {
	objects := map[string]matrix.Object{}
	for _, p := range s.running() {
		if p.Metrics == "" || p.isCommand {
			continue
		}
		samples, err := p.scrape(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, sample := range samples {
			labels := matrix.Object{}
			for label, value := range sample.Metric {
				labels[string(label)] = string(value)
			}
			delete(labels, model.MetricNameLabel)
			object := matrix.Object{"labels": labels, "value": float64(sample.Value)}
			// JSON has no such numbers.
			if math.IsNaN(float64(sample.Value)) || math.IsInf(float64(sample.Value), 0) {
				object["value"] = sample.Value.String()
			}
			objects[fmt.Sprintf("%s of %s on %s", sample.Metric, p.spec.Name, p.home.Name)] = object
		}
	}
	return objects, nil
}
