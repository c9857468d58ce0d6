package scrub

import (
	"regexp"
	"strings"
)

var (
	// named matches what comes before a value: name=, "name":, a flag and a space, or the scheme of an Authorization header.
	named = regexp.MustCompile(`([\w.-]+)"?[=:] ?|(-[\w.-]+) +|(?i:\b(bearer|basic) +)`)
	value = regexp.MustCompile(`^("[^"]*"|'[^']*'|[^\s&;,"'-][^\s&;,"']*)`)
)

// Named returns each value in a text, such as a command line or JSON, whose name says that it is secret. It leaves out references.
func Named(text string) (secrets []string) {
	for _, at := range named.FindAllStringSubmatchIndex(text, -1) {
		name := strings.TrimRight(text[at[0]:at[1]], `"=: `)
		secret := strings.Trim(value.FindString(text[at[1]:]), `"'`)
		if isScheme := at[6] >= 0; (isScheme || isSecretName(name)) && secret != "" && secret != "true" && secret != "false" && !strings.Contains(secret, "${") {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

func isSecretName(name string) bool {
	return secretName.MatchString(name) && !fileName.MatchString(name)
}

// Without takes secrets out of a text, however short they are.
func Without(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	return text
}
