package matrix

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"time"
)

// Settings are named values in JSON's types. Each has the type of its default in the contract,
// so the accessors need not fail.
type Settings map[string]any

// DefaultSettings joins those of several contracts, since one process can play roles in each and refer to the settings of all.
func DefaultSettings(contracts ...*Contract) Settings {
	settings := Settings{}
	for _, contract := range contracts {
		maps.Copy(settings, contract.Settings)
	}
	return settings
}

// Int returns a whole-number setting.
func (s Settings) Int(name string) int {
	number, _ := s[name].(int64)
	return int(number)
}

// Duration returns a setting such as "5m".
func (s Settings) Duration(name string) time.Duration {
	text, _ := s[name].(string)
	duration, _ := time.ParseDuration(text)
	return duration
}

// Strings returns a list setting.
func (s Settings) Strings(name string) []string {
	list, _ := s[name].([]any)
	return namesOf(list, func(item any) string { return fmt.Sprint(item) })
}

// Text returns a setting as it goes on a command line: a list is joined with commas.
func (s Settings) Text(name string) string {
	if _, isList := s[name].([]any); isList {
		return strings.Join(s.Strings(name), ",")
	}
	return fmt.Sprint(s[name])
}

// With returns a copy of the settings with others laid over them.
func (s Settings) With(others Settings) Settings {
	merged := Settings{}
	maps.Copy(merged, s)
	maps.Copy(merged, others)
	return merged
}

// check reports a value that does not fit the default of that name.
func (s Settings) check(at Position, name string, value any) error {
	if err := at.Known("setting", name, sortedKeys(s)); err != nil {
		return err
	}
	given := Settings{name: value}
	sameType := reflect.TypeOf(value) == reflect.TypeOf(s[name])
	if !sameType || (s.Duration(name) > 0 && given.Duration(name) <= 0) || (s.Int(name) > 0 && given.Int(name) <= 0) {
		// Both came from YAML, and JSON is a form of it that fits on a line.
		wrong, _ := json.Marshal(value)
		right, _ := json.Marshal(s[name])
		return at.Errorf("setting %s cannot be %s; it takes a value like %s", name, wrong, right)
	}
	return nil
}
