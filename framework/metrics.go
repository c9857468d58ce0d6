package framework

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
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

// queued returns a line of the program's metrics that shows work queued or under way, or "".
func (p *program) queued(ctx context.Context) (string, error) {
	metrics, err := fetch(ctx, p.metrics)
	if err != nil {
		return "", err
	}
	err = errors.New("it exports neither workqueue_depth nor controller_runtime_active_workers")
	for line := range bytes.Lines(metrics) {
		name, rest := line, line
		if end := bytes.IndexAny(line, "{ "); end >= 0 {
			name, rest = line[:end], line[max(end, bytes.LastIndexByte(line, '}')+1):]
		}
		if fields := bytes.Fields(rest); len(fields) > 0 && (string(name) == "workqueue_depth" || string(name) == "controller_runtime_active_workers") {
			if value, _ := strconv.ParseFloat(string(fields[0]), 64); value != 0 {
				return string(bytes.TrimSpace(line)), nil
			}
			err = nil
		}
	}
	return "", err
}
