// Package draft runs an operator on sample objects, and writes a first contract and subject file for it.
package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/fleetproof/fleetproof/framework"
)

// DefaultWatch is the default of Options.Watch.
const DefaultWatch = 2 * time.Second

// Options say what to draft a contract for. Their paths start from the working directory.
type Options struct {
	// Command is the operator's. It may hold the references of a subject file.
	Command []string
	// Env holds the variables that the operator gets, each as NAME or NAME=VALUE.
	Env []string
	// CRDs is a file or folder, and may be empty for a controller of built-in kinds.
	CRDs string
	// Samples are files or folders of objects. A later object of the same kind and name is an edit of the earlier one.
	Samples []string
	// Watch is the longest that the operator may be silent before it acts.
	Watch time.Duration
	// Out is the folder to write to.
	Out string
	// Load returns the options of a run for the contract in a folder and a subject file.
	Load func(contract, subject string) (framework.Options, error)
	// Progress, if set, is told what the draft is doing.
	Progress io.Writer
}

// Result says what a draft holds.
type Result struct {
	// Subject is the path of the subject file.
	Subject string
	// Clauses holds the ids of those that are in force.
	Clauses []string
	// Notes say what was seen and what was left out, one sentence each.
	Notes []string
}

// Run writes the draft. It overwrites no file, and writes none unless it can write all.
func Run(ctx context.Context, options Options) (result Result, err error) {
	if options.Watch < 0 {
		return result, errors.New("--watch cannot be negative")
	}
	d, err := newDraft(options)
	if err = errors.Join(err, checkVacant(options.Out)); err != nil {
		return result, err
	}
	scratch, err := os.MkdirTemp("", "fleetproof-draft-")
	if err != nil {
		return result, err
	}
	s := &session{draft: d, load: options.Load, scratch: scratch, progress: cmp.Or(options.Progress, io.Discard)}
	if err = s.study(ctx); err != nil && s.scrub != nil {
		// It may quote the operator's log.
		err = errors.New(s.scrub(err.Error()))
	} else if err == nil {
		result.Clauses, err = s.clauses()
	}
	if err = errors.Join(err, s.close()); err != nil {
		return result, err
	}
	files, err := d.render(options.Out, false)
	if err != nil {
		return result, err
	}
	result.Notes = d.notes()
	if result.Subject, err = writeNew(options.Out, files); err != nil {
		return result, fmt.Errorf("write the draft: %w", err)
	}
	return result, nil
}
