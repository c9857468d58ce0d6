package kind

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

func TestInotifyLimitsAreWeighedAgainstTheNumberOfClusters(t *testing.T) {
	g := NewWithT(t)
	limits := fstest.MapFS{"max_user_instances": {Data: []byte("128\n")}, "max_user_watches": {Data: []byte("65536\n")}}
	g.Expect(checkInotify(limits, 2)).To(Succeed())
	g.Expect(checkInotify(limits, 3)).To(MatchError(HaveSuffix("sudo sysctl fs.inotify.max_user_instances=512")))
	g.Expect(checkInotify(fstest.MapFS{}, 3)).To(Succeed())
}
