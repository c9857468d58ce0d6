// Package jsonfile reads a JSON file so that each complaint about it can name a line.
package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	exact "sigs.k8s.io/json"
)

const maxMiB = 256

// File is well-formed JSON.
type File struct {
	Path string
	Text []byte
}

// Problem is a fault in the value at a path such as results/3/outcome.
type Problem struct{ At, Cause string }

// Read fails unless the file holds one JSON value.
func Read(path string) (File, error) {
	source, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	text, err := io.ReadAll(io.LimitReader(source, maxMiB<<20+1))
	if err = errors.Join(err, source.Close()); err != nil {
		return File{}, err
	}
	if len(text) > maxMiB<<20 {
		return File{}, fmt.Errorf("%s is larger than %d MiB", path, maxMiB)
	}
	file := File{path, bytes.TrimPrefix(text, []byte("\ufeff"))}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(file.Text, new(json.RawMessage)); errors.As(err, &syntax) {
		return File{}, fmt.Errorf("%s:%d: not JSON: %w", path, file.line(syntax.Offset-1), err)
	}
	return file, nil
}

// Check returns what the schema refuses.
func (f File) Check(schema *jsonschema.Schema) []Problem {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(f.Text))
	if err == nil {
		err = schema.Validate(value)
	}
	var refusal *jsonschema.ValidationError
	if errors.As(err, &refusal) {
		return leaves(refusal, message.NewPrinter(language.English))
	} else if err != nil {
		return []Problem{{Cause: err.Error()}}
	}
	return nil
}

func leaves(refusal *jsonschema.ValidationError, english *message.Printer) (problems []Problem) {
	if len(refusal.Causes) == 0 {
		return []Problem{{strings.Join(refusal.InstanceLocation, "/"), refusal.ErrorKind.LocalizedString(english)}}
	}
	for _, cause := range refusal.Causes {
		problems = append(problems, leaves(cause, english)...)
	}
	return problems
}

// Decode matches keys by exact case and refuses one given twice, so that it reads the values that Check saw.
func (f File) Decode(target any) (problems []Problem) {
	repeats, err := exact.UnmarshalStrict(f.Text, target, exact.DisallowDuplicateFields)
	toPath := strings.NewReplacer(".", "/", "[", "/", "]", "")
	for _, repeat := range repeats {
		problem := Problem{Cause: "given twice"}
		var field exact.FieldError
		if errors.As(repeat, &field) {
			problem.At = toPath.Replace(field.FieldPath())
		}
		problems = append(problems, problem)
	}
	if err != nil {
		problems = append(problems, Problem{Cause: err.Error()})
	}
	return problems
}

// offsets notes where each wanted path's value begins.
func offsets(decoder *json.Decoder, path string, wanted map[string]int64) {
	token, err := decoder.Token()
	if _, isWanted := wanted[path]; isWanted {
		wanted[path] = decoder.InputOffset() - 1
	}
	if _, opens := token.(json.Delim); err != nil || !opens {
		return
	}
	for i := 0; decoder.More(); i++ {
		step := strconv.Itoa(i)
		if token == json.Delim('{') {
			key, _ := decoder.Token()
			step = fmt.Sprint(key)
		}
		offsets(decoder, strings.TrimPrefix(path+"/"+step, "/"), wanted)
	}
	_, _ = decoder.Token()
}

// Describe words the first problems in the file as FILE:LINE: PATH: CAUSE, and counts the rest.
func (f File) Describe(problems []Problem) (lines []string) {
	const maxShown = 20
	if len(problems) == 0 {
		return nil
	}
	found := map[string]int64{}
	for _, problem := range problems {
		found[problem.At] = 0
	}
	decoder := json.NewDecoder(bytes.NewReader(f.Text))
	decoder.UseNumber()
	offsets(decoder, "", found)
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(found[a.At], found[b.At]) })
	for _, problem := range problems[:min(len(problems), maxShown)] {
		cause := problem.Cause
		if problem.At != "" {
			cause = problem.At + ": " + cause
		}
		lines = append(lines, fmt.Sprintf("%s:%d: %s", f.Path, f.line(found[problem.At]), cause))
	}
	if len(problems) > maxShown {
		lines = append(lines, fmt.Sprintf("%s: and %d more", f.Path, len(problems)-maxShown))
	}
	return lines
}

func (f File) line(offset int64) int { return bytes.Count(f.Text[:max(offset, 0)], []byte("\n")) + 1 }
