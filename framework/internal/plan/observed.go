package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/reports"
)

// Observed is what a report can say only once clusters and programs have run.
type Observed struct {
	mu       sync.Mutex
	version  string
	clusters []string
	// digests holds, for each contract, the digest of its CRDs as the clusters served them.
	digests           map[string]string
	access            map[string]reports.Access
	remarks, warnings []string
}

// Remark adds sentences about the subject that bear on no verdict.
func (o *Observed) Remark(texts ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.remarks = union(o.remarks, texts)
}

// NoteClusters records the clusters that are ready for a contract, the hub first. The digest is that
// of the CRDs as a shared cluster serves them, and empty where the run has installed its own.
func (o *Observed) NoteClusters(name string, names []string, version, digest string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(names) > len(o.clusters) {
		o.clusters = names
	}
	o.version, o.digests[name] = version, digest
}

// Warn adds sentences about the contract and subject files.
func (o *Observed) Warn(texts ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.warnings = union(o.warnings, texts)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// NoteAccess adds to what is known of a process's rights, refusals and writes to other kinds.
func (o *Observed) NoteAccess(more reports.Access) {
	o.mu.Lock()
	defer o.mu.Unlock()
	known := o.access[more.Process]
	more.Forbidden, more.OtherWrites = union(known.Forbidden, more.Forbidden), union(known.OtherWrites, more.OtherWrites)
	o.access[more.Process] = more
}

// Refusals is a sentence about what a process has been forbidden, or empty.
func (o *Observed) Refusals(spec *matrix.Process) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if forbidden := o.access[spec.Name].Forbidden; len(forbidden) > 0 {
		return fmt.Sprintf(" Its ServiceAccount may not %s.", strings.Join(forbidden, ", "))
	}
	return ""
}

func (o *Observed) describe(report *reports.Report) {
	o.mu.Lock()
	defer o.mu.Unlock()
	report.Run.KubernetesVersion, report.Run.Clusters, report.Subject.Access = o.version, slices.Clone(o.clusters), nil
	report.Subject.Remarks, report.Run.Warnings = o.remarks, o.warnings
	for _, name := range slices.Sorted(maps.Keys(o.access)) {
		report.Subject.Access = append(report.Subject.Access, o.access[name])
	}
	for i := range report.Contracts {
		report.Contracts[i].CRDDigest = cmp.Or(o.digests[report.Contracts[i].Name], report.Contracts[i].CRDDigest)
	}
}

// Learn adds to the plan what another process saw while it ran the same plan.
func (p *Plan) Learn(report *reports.Report) {
	for _, access := range report.Subject.Access {
		p.Observed.NoteAccess(access)
	}
	p.Observed.Remark(report.Subject.Remarks...)
	p.Observed.Warn(report.Run.Warnings...)
	p.Observed.mu.Lock()
	defer p.Observed.mu.Unlock()
	if p.Observed.version = cmp.Or(p.Observed.version, report.Run.KubernetesVersion); len(report.Run.Clusters) > len(p.Observed.clusters) {
		p.Observed.clusters = report.Run.Clusters
	}
}
