package draft

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

//go:embed templates
var templates embed.FS

const subjectFile = "subject.yaml"

var fileNames = []string{"contract.yaml", subjectFile, "scenarios/drafted.yaml"}

// page is what a template is given.
type page struct {
	*draft
	// Dir is where the files go.
	Dir string
	// Probing is true for the files of the draft's own runs, which check nothing.
	Probing bool
}

// render returns the files by name.
func (d *draft) render(dir string, probing bool) (map[string][]byte, error) {
	all := template.New("").Delims("<<", ">>").Option("missingkey=zero")
	include := func(name string, data any) (string, error) {
		var text strings.Builder
		err := all.ExecuteTemplate(&text, name, data)
		return text.String(), err
	}
	all.Funcs(template.FuncMap{
		"include": include, "unless": unless, "line": oneLine, "text": text, "texts": texts, "manifest": manifestText,
		"literal": func(value string) string { return text(literal(value)) }, "add": func(a, b int) int { return a + b },
		"target": func(t target) string {
			keys := "kind: " + d.Ref(t.Kind)
			if t.Namespace != "" {
				keys += ", namespace: " + text(t.Namespace)
			}
			return keys + ", name: " + text(literal(t.Name))
		},
	})
	if _, err := all.ParseFS(templates, "templates/*"); err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range fileNames {
		source := filepath.Base(name)
		if probing && source == "drafted.yaml" {
			source = "probes.yaml"
		}
		content, err := include(source, page{d, dir, probing})
		if err != nil {
			return nil, err
		}
		files[name] = []byte(content)
	}
	return files, nil
}

// unless comments out some lines if there is a reason to, and puts the reason above them.
func unless(reason, lines string) string {
	if reason == "" {
		return lines
	}
	body := strings.TrimLeft(lines, "\n")
	indent := body[:len(body)-len(strings.TrimLeft(body, " "))]
	commented := lines[:len(lines)-len(body)] + indent + "# Left out, because " + oneLine(reason) + "\n"
	for line := range strings.Lines(body) {
		commented += indent + "# " + strings.TrimPrefix(line, indent)
	}
	return commented
}

// oneLine makes any text fit for a comment.
func oneLine(text string) string { return reports.Printable(strings.Join(strings.Fields(text), " ")) }

var (
	plain    = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)
	keywords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// text writes a string so that YAML reads it as that string, wherever it stands.
func text(value string) string {
	if plain.MatchString(value) && !slices.Contains(keywords, strings.ToLower(value)) {
		return value
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Any text can be encoded.
	return strings.TrimSpace(quoted.String())
}

func texts(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = text(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// literal keeps a contract from taking a part of a text for an expression.
func literal(text string) string { return strings.ReplaceAll(text, "$(", "$$(") }

// manifestText writes an object as a block on lines of its own.
func manifestText(indent int, object matrix.Object) (string, error) {
	block, err := yaml.Marshal(object)
	return strings.ReplaceAll("\n"+literal(strings.TrimSuffix(string(block), "\n")), "\n", "\n"+strings.Repeat(" ", indent)), err
}

// checkVacant spares the user a draft that could not be written.
func checkVacant(dir string) error {
	for _, name := range fileNames {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists, and is left as it is; choose another folder with --out", filepath.Join(dir, name))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("--out: %w", err)
		}
	}
	return nil
}

// writeNew returns the path of the subject file. If it fails, it takes away the files that it has made.
func writeNew(dir string, files map[string][]byte) (subject string, err error) {
	var made []string
	err = os.MkdirAll(filepath.Join(dir, "scenarios"), 0o755) //nolint:gosec // It is for committing.
	for i := 0; err == nil && i < len(fileNames); i++ {
		var file *os.File
		if file, err = os.OpenFile(filepath.Join(dir, fileNames[i]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil { //nolint:gosec // As above.
			_, err = file.Write(files[fileNames[i]])
			made, err = append(made, file.Name()), errors.Join(err, file.Close())
		}
	}
	for i := 0; err != nil && i < len(made); i++ {
		err = errors.Join(err, os.Remove(made[i]))
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, subjectFile), nil
}
