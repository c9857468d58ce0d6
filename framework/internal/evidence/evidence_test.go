package evidence

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/internal/check"
	"github.com/fleetproof/fleetproof/framework/internal/record"
	"github.com/fleetproof/fleetproof/framework/internal/scrub"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

func TestNoSecretIsPublishedAndTheRecordSaysSo(t *testing.T) {
	g := NewWithT(t)
	publish := func(line string) (reports.Result, map[string][]byte, *record.Cell) {
		cell := &record.Cell{Clusters: []record.Cluster{{Place: matrix.Hub, Versions: historytest.Parse(t, line).Versions}}, Logs: map[string]string{"process.log": "using hunter2-hunter2"}}
		result, files := Publish(reports.Result{Failures: []reports.Failure{{Seen: "it said hunter2-hunter2"}}}, nil, cell, []matrix.Kind{{Kind: "Secret"}}, &scrub.Scrubber{})
		saved, err := record.Unmarshal(files[recordFile])
		g.Expect(err).NotTo(HaveOccurred())
		return result, files, saved
	}
	result, files, saved := publish(`scenario Secret a {stringData: {password: hunter2-hunter2}}`)
	g.Expect(result.Failures[0].Seen).To(Equal("it said (redacted)"))
	g.Expect(files).To(And(HaveKey("objects.yaml"), HaveKey("process.log"), HaveEach(Not(ContainSubstring("hunter2")))))
	g.Expect(saved.Scrubbed).To(BeTrue())
	_, _, saved = publish(`scenario Thing a {spec: {size: 1}}`)
	g.Expect(saved.Scrubbed).To(BeFalse())
}

func TestClusterLogsAreScrubbed(t *testing.T) {
	g, out := NewWithT(t), t.TempDir()
	export := func(dir string) error {
		return os.CopyFS(dir, fstest.MapFS{"node/kubelet.log": {Data: []byte("token hunter2-hunter2")}})
	}
	known := &scrub.Scrubber{}
	known.Variable("MY_TOKEN", "hunter2-hunter2")
	g.Expect(SaveClusterLogs(export, out, "hub", known)).To(Succeed())
	g.Expect(os.ReadFile(filepath.Join(out, "hub/node/kubelet.log"))).To(BeEquivalentTo("token (redacted)"))
}

func TestATimelineKeepsTheOffendingWriteAndSaysThatItIsCut(t *testing.T) {
	lines := []string{`scenario Thing a {}`, `keeper Thing a {spec: {stolen: true}}`}
	for n := range 40 {
		lines = append(lines, fmt.Sprintf(`keeper Thing a {status: {count: %d}}`, n))
	}
	events, omitted := Timeline(&record.Cell{Clusters: []record.Cluster{{Versions: historytest.Parse(t, lines...).Versions}}}, []check.Cause{{Revision: 2}}, strings.Clone)
	NewWithT(t).Expect([]string{events[0].Detail, events[1].Detail, fmt.Sprint(len(events), omitted)}).To(Equal([]string{"stolen=true", "count=10", "31 11"}))
}
