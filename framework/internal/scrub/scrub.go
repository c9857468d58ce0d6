// Package scrub takes secrets and local paths out of text that is to be published.
package scrub

import (
	"cmp"
	"encoding/base64"
	"maps"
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

// Scrubber maps each value that must not be published to what stands for it.
type Scrubber map[string]string

// Path hides an absolute path of this machine behind a name.
func (s Scrubber) Path(path, shown string) {
	if path = filepath.Clean(path); filepath.IsAbs(path) && len(path) > 1 {
		s[path] = shown
	}
}

// Variable hides the value of an environment variable whose name says that it is secret.
func (s Scrubber) Variable(name, value string) {
	if secretVariable.MatchString(name) && len(value) >= 2*shortestSecret && !strings.Contains(value, "${") {
		s[value] = redacted
	}
}

// Learn adds the values of each Secret in a JSON value, however deep it lies.
func (s Scrubber) Learn(value any) {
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

// Replacer returns the function that scrubs a text of all that is known now.
func (s Scrubber) Replacer() func(string) string {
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

// WithoutSecrets returns a copy of an object in which no Secret has a value, however short.
func WithoutSecrets(object matrix.Object) matrix.Object {
	object = runtime.DeepCopyJSON(object)
	eachSecret(object, func(data matrix.Object) {
		for key := range data {
			data[key] = redacted
		}
	})
	return object
}
