package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	fileLine  = regexp.MustCompile(`^# ([\w/]+\.yaml)(, continued)?\n`)
)

// A block of YAML is added to the file that it names, one of sh is run, and one of text is among what that printed.
func TestTheTutorialWorksAsWritten(t *testing.T) {
	u := newUser(t)
	u.cwd = u.dir
	page, err := os.ReadFile(root + "/docs/contracts/your-own.md")
	u.Expect(err).NotTo(HaveOccurred())
	var output string
	files := map[string]string{}
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		switch text := block[2]; block[1] {
		case "yaml":
			u.Expect(text).To(MatchRegexp(fileLine.String()))
			name := fileLine.FindStringSubmatch(text)[1]
			files[name] += text
			u.Expect(os.MkdirAll(filepath.Join(u.dir, filepath.Dir(name)), 0o700)).To(Succeed())
			u.write(name, files[name])
		case "sh":
			output = u.run(0, "env", "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"), "sh", "-ec", text)
		case "text":
			for line := range strings.Lines(text) {
				u.Expect(output).To(ContainSubstring(strings.TrimSpace(line)))
			}
		default:
			t.Fatalf("nothing tests this block:\n%s", block[0])
		}
	}
	u.Expect(output).To(ContainSubstring("mutants caught"), "the page ends with mutate")
}
