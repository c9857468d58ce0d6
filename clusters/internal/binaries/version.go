package binaries

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"
)

// pin is one Kubernetes release, and the nearest that has an official envtest archive.
type pin struct{ kubernetes, release string }

const (
	defaultMinor = "1.34"
	// condaEtcdVersion is the one that conda-forge has.
	condaEtcdVersion = "3.4.16"
)

var pins = map[string]pin{"1.33": {"1.33.4", "1.33.0"}, "1.34": {"1.34.3", "1.34.1"}, "1.37": {"1.37.2", "1.37.0"}}

var versionPattern = regexp.MustCompile(`^1\.[3-9]\d(\.\d{1,3})?$`)

func pinFor(version string) (pin, error) {
	version = cmp.Or(strings.TrimPrefix(version, "v"), defaultMinor)
	if pinned, known := pins[version]; known {
		return pinned, nil
	}
	match := versionPattern.FindStringSubmatch(version)
	if match == nil {
		return pin{}, fmt.Errorf("%q is not a Kubernetes version from 1.30 on, such as 1.33 or 1.33.4", version)
	}
	if match[1] == "" {
		version += ".0"
	}
	return pin{version, version}, nil
}

// folder names the pin's place in the cache. A minor's folder may hold the archive of an
// earlier patch release than it is named for, so a request for that very release gets another.
func (p pin) folder() string {
	name := p.kubernetes
	for _, minor := range pins {
		if minor.kubernetes == p.kubernetes && minor != p {
			name += "-exact"
		}
	}
	return fmt.Sprintf("kubernetes-%s-%s-%s", name, runtime.GOOS, runtime.GOARCH)
}

// compareVersions orders texts that match versionPattern.
func compareVersions(a, b string) int {
	order, _ := utilversion.MustParseGeneric(a).Compare(b)
	return order
}

// CheckVersion refuses a text that Find could not take for a version.
func CheckVersion(version string) error {
	_, err := pinFor(version)
	return err
}
