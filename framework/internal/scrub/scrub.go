// Package scrub takes secrets and local paths out of text that is to be published.
package scrub

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/matrix"
)

const (
	redacted = "(redacted)"
	// shortestSecret keeps a value such as "a" from blanking every word that has that letter.
	shortestSecret = 4
	// shortestStart is how much of a secret that was cut short is recognized.
	shortestStart = 6
)

var (
	// credentials matches the tap's tokens, JSON web tokens, private keys, and a kubeconfig's embedded files.
	credentials = regexp.MustCompile(tap.TokenPrefix + `\w+|eyJ[\w-]+\.[\w-]+\.[\w-]+|(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$))|LS0tLS1CRUdJTi[\w+/=]+`)
	// secretName matches the names of variables and flags whose values are not to be published, and fileName those that only say where one is.
	secretName = regexp.MustCompile(`(?i)token|secret|passw(or)?d|passphrase|credential|[_-]key$|apikey|[_-](auth|pat|pass|pwd)$`)
	fileName   = regexp.MustCompile(`(?i)(file|path|dir|name|namespace)$`)
	// password matches the one in a URL.
	password = regexp.MustCompile(`(://[^\s:/@"]*:)[^\s/@"]+@`)
	// cutEnd matches where a text may have been cut short: at the end of a line, before a closing quote there, or before an ellipsis.
	cutEnd = regexp.MustCompile(`(?m)"?$|\.\.\.`)
)

// Scrubber knows what must not be published. The zero value is ready, and is safe for concurrent use.
type Scrubber struct {
	mu sync.Mutex
	// known maps each value to what stands for it.
	known map[string]string
}

func (s *Scrubber) add(value, shown string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]string{}
	}
	s.known[value] = shown
}

// Path hides an absolute path of this machine behind a name.
func (s *Scrubber) Path(path, shown string) {
	if path = filepath.Clean(path); filepath.IsAbs(path) && len(path) > 1 {
		s.add(path, shown)
	}
}

// Variable hides the value of an environment variable or a flag whose name says that it is secret.
func (s *Scrubber) Variable(name, value string) {
	if isSecretName(name) && len(value) >= 2*shortestSecret && !strings.Contains(value, "${") {
		s.Secret(value)
	}
}

// Secret hides a value in the forms that a program may print it in, and each long line of it alone.
func (s *Scrubber) Secret(value string) {
	if len(value) < shortestSecret || !utf8.ValidString(value) || value == "true" || value == "false" {
		return
	}
	quoted, _ := json.Marshal(value) // Any text can be marshalled.
	forms := []string{value, strings.TrimSpace(value), base64.StdEncoding.EncodeToString([]byte(value)), url.QueryEscape(value), string(quoted[1 : len(quoted)-1]), strings.Trim(strconv.Quote(value), `"`)}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= 4*shortestSecret {
			forms = append(forms, line)
		}
	}
	for _, form := range forms {
		if len(form) >= shortestSecret {
			s.add(form, redacted)
		}
	}
}

// Learn adds the values of each Secret in a JSON value, however deep it lies.
func (s *Scrubber) Learn(value any) {
	eachSecret(value, func(data matrix.Object) {
		for key, value := range data {
			text, _ := value.(string)
			decoded, _ := base64.StdEncoding.DecodeString(text)
			// A service account's token comes with the name of its namespace.
			if key != "namespace" {
				s.Secret(text)
				s.Secret(string(decoded))
			}
		}
	})
}

// Replacer returns the function that scrubs a text of all that is known now.
func (s *Scrubber) Replacer() func(string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var pairs []string
	// starts holds the secrets by their first bytes.
	starts := map[string][]string{}
	for _, value := range slices.SortedFunc(maps.Keys(s.known), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		if pairs = append(pairs, value, s.known[value]); s.known[value] == redacted && len(value) > shortestStart {
			starts[value[:shortestStart]] = append(starts[value[:shortestStart]], value)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string {
		text = credentials.ReplaceAllString(withoutCutSecrets(replacer.Replace(text), starts), redacted)
		return password.ReplaceAllString(text, "${1}"+redacted+"@")
	}
}

// withoutCutSecrets takes out the start of a secret that runs into a place where the text was cut.
func withoutCutSecrets(text string, starts map[string][]string) string {
	if len(starts) == 0 {
		return text
	}
	var clean strings.Builder
	from := 0
	for _, cut := range cutEnd.FindAllStringIndex(text, -1) {
		piece := text[from:cut[0]]
		for i := 0; i+shortestStart <= len(piece); i++ {
			if slices.ContainsFunc(starts[piece[i:i+shortestStart]], func(secret string) bool { return strings.HasPrefix(secret, piece[i:]) }) {
				piece = piece[:i] + redacted
				break
			}
		}
		clean.WriteString(piece + text[cut[0]:cut[1]])
		from = cut[1]
	}
	return clean.String() + text[from:]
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
