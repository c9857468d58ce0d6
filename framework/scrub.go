package framework

import (
	"cmp"
	"encoding/base64"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	redacted = "(redacted)"
	// shortestSecret keeps a value such as "a" from blanking every word that has that letter.
	shortestSecret = 4
)

var (
	// credentials matches the tap's tokens, JSON web tokens, private keys, and a kubeconfig's embedded files.
	credentials = regexp.MustCompile(tap.TokenPrefix + `\w+|eyJ[\w-]+\.[\w-]+\.[\w-]+|(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----)|LS0tLS1CRUdJTi[\w+/=]+`)
	// secretVariable matches the names of environment variables whose values are not to be published.
	secretVariable = regexp.MustCompile(`(?i)token|secret|password|credential|_key$`)
)

// scrubber takes out of a text what must not be published. It maps each such value to what stands for it.
type scrubber map[string]string

// scrubber knows this machine's paths, and the secrets in the environment.
func (s Subject) scrubber() scrubber {
	known := scrubber{}
	path := func(path, shown string) {
		if path = filepath.Clean(path); filepath.IsAbs(path) && len(path) > 1 {
			known[path] = shown
		}
	}
	home, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	self, _ := os.Executable()
	path(home, "~")
	path(s.Dir, "(subject's folder)")
	path(os.TempDir(), "(temp)")
	path(here, ".")
	path(self, "fleetproof")
	environment := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		environment[name] = value
	}
	text := s.CRDs
	for i := range s.Processes {
		text += textOf(&s.Processes[i])
		maps.Copy(environment, s.Processes[i].Env)
	}
	for name, value := range environment {
		if strings.Contains(text, "${"+name+"}") {
			path(value, "${"+name+"}")
		}
		if secretVariable.MatchString(name) && len(value) >= 2*shortestSecret && !strings.Contains(value, "${") {
			known[value] = redacted
		}
	}
	return known
}

// learn adds the values of each Secret in a JSON value, however deep it lies.
func (s scrubber) learn(value any) {
	eachSecret(value, func(data matrix.Object) {
		for _, value := range data {
			text, _ := value.(string)
			decoded, _ := base64.StdEncoding.DecodeString(text)
			for _, form := range []string{text, string(decoded), base64.StdEncoding.EncodeToString([]byte(text))} {
				if len(form) >= shortestSecret {
					s[form] = redacted
				}
			}
		}
	})
}

func (s scrubber) replacer() func(string) string {
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		pairs = append(pairs, value, s[value])
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return credentials.ReplaceAllString(replacer.Replace(text), redacted) }
}

func eachSecret(value any, visit func(data matrix.Object)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachSecret(item, visit)
		}
	case matrix.Object:
		for key, item := range value {
			if data, isObject := item.(matrix.Object); isObject && value["kind"] == "Secret" && (key == "data" || key == "stringData") {
				visit(data)
			} else {
				eachSecret(item, visit)
			}
		}
	}
}

// withoutSecrets returns a copy of an object in which no Secret has a value, however short.
func withoutSecrets(object matrix.Object) matrix.Object {
	object = runtime.DeepCopyJSON(object)
	eachSecret(object, func(data matrix.Object) {
		for key := range data {
			data[key] = redacted
		}
	})
	return object
}

func (t *trial) scrub() {
	result := &t.result
	if result.Message == "" && len(result.Failures)+len(result.Timeline)+len(t.evidence) == 0 {
		return
	}
	known := maps.Clone(t.plan.scrubber)
	for _, track := range t.tracks {
		for _, version := range track.versions {
			known.learn(version.Object.Object)
		}
	}
	clean := known.replacer()
	result.Message = clean(result.Message)
	for i := range result.Failures {
		result.Failures[i].Expected, result.Failures[i].Seen = clean(result.Failures[i].Expected), clean(result.Failures[i].Seen)
	}
	for i := range result.Timeline {
		result.Timeline[i].Detail = clean(result.Timeline[i].Detail)
	}
	for name, content := range t.evidence {
		t.evidence[name] = []byte(clean(string(content)))
	}
}
