package framework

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

// observed is what a report can say only once clusters and programs have run.
type observed struct {
	mu       sync.Mutex
	version  string
	clusters []string
	// digests holds, for each contract, the digest of its CRDs as the clusters served them.
	digests map[string]string
	access  map[string]reports.Access
	remarks []string
}

func (o *observed) remark(texts ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.remarks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.remarks, texts))))
}

func (o *observed) note(sites []*site) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var crds CRDs
	for i, s := range sites {
		if crds = append(crds, s.crds...); i == len(o.clusters) {
			o.clusters = append(o.clusters, s.Name)
		}
	}
	if o.version = sites[0].version; sites[0].Shared {
		o.digests[sites[0].contract.Name] = digestCRDs(crds, sites[0].contract.Kinds)
	}
}

// noteAccess records a process's rights, and returns the function that records each refusal.
func (o *observed) noteAccess(spec *matrix.Process) func(request string) {
	add := func(requests ...string) {
		o.mu.Lock()
		defer o.mu.Unlock()
		forbidden := slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.access[spec.Name].Forbidden, requests))))
		o.access[spec.Name] = reports.Access{Process: spec.Name, ServiceAccount: spec.ServiceAccount, Forbidden: forbidden}
	}
	add()
	if spec.ServiceAccount == "" {
		return nil
	}
	return func(request string) { add(request) }
}

// refusals is a sentence about what a process has been forbidden, or empty.
func (o *observed) refusals(spec *matrix.Process) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if forbidden := o.access[spec.Name].Forbidden; len(forbidden) > 0 {
		return fmt.Sprintf(" Its ServiceAccount may not %s.", strings.Join(forbidden, ", "))
	}
	return ""
}

func (o *observed) describe(report *reports.Report) {
	o.mu.Lock()
	defer o.mu.Unlock()
	report.Run.KubernetesVersion, report.Run.Clusters, report.Subject.Access = o.version, slices.Clone(o.clusters), nil
	report.Subject.Remarks = o.remarks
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
		note := p.seen.noteAccess(&matrix.Process{Name: access.Process, ServiceAccount: access.ServiceAccount})
		for _, request := range access.Forbidden {
			note(request)
		}
	}
	p.seen.remark(report.Subject.Remarks...)
	p.seen.mu.Lock()
	defer p.seen.mu.Unlock()
	if p.seen.version = cmp.Or(p.seen.version, report.Run.KubernetesVersion); len(report.Run.Clusters) > len(p.seen.clusters) {
		p.seen.clusters = report.Run.Clusters
	}
}
