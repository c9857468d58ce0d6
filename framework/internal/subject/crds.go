package subject

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/matrix"
)

// BundledPrefix starts the name of a set of CRDs that comes with a contract.
const BundledPrefix = "bundled:"

// CRDsFor returns the CRDs that a subject runs on under one contract: those that it brings, and the contract's for the rest.
func CRDsFor(s Subject, c *contract.Contract) (contract.CRDs, error) {
	brought, source, err := s.brings(c)
	if source == "" || err != nil {
		return c.CRDs, err
	}
	crds, missing := slices.Clone(brought), []string{}
	for _, kind := range c.Kinds {
		ours, _ := contract.FindCRD(c.CRDs, kind)
		if _, theirs := contract.FindCRD(brought, kind); ours == nil || theirs != nil || kind.Optional {
			continue
		}
		crds, missing = append(crds, ours), append(missing, fmt.Sprintf("%s (%s)", kind.Kind, kind.APIVersion))
	}
	if len(missing) == 0 || !c.Owes(matrix.SchemaRole) {
		return crds, nil
	}
	err = fmt.Errorf("%s has no CRD for %s, which contract %s needs", source, strings.Join(missing, ", "), c.Name)
	if s.CRDFolder == "" {
		err = s.At("crds").Errorf("crds: %w", err)
	}
	return nil, err
}

// brings returns the subject's own CRDs and where they are from, or "" if it has none for the contract.
func (s Subject) brings(c *contract.Contract) (crds contract.CRDs, source string, err error) {
	if s.CRDFolder != "" {
		crds, err = ReadCRDs(s.CRDFolder)
		return crds, s.CRDFolder, err
	}
	at := s.At("crds")
	if name, isBundled := strings.CutPrefix(s.CRDs, BundledPrefix); s.CRDs == "" || (isBundled && c.BundledCRDs == nil) {
		return nil, "", nil
	} else if isBundled {
		return c.BundledCRDs[name], s.CRDs, at.Known("set of CRDs", name, slices.Sorted(maps.Keys(c.BundledCRDs)))
	}
	if source, err = s.locate(s.CRDs); err == nil {
		crds, err = ReadCRDs(source)
	}
	if err != nil {
		return nil, "", at.Errorf("crds: %w", err)
	}
	return crds, source, nil
}

// ReadCRDs returns the definitions in a file, or in the files of a folder.
func ReadCRDs(path string) (contract.CRDs, error) {
	objects, err := manifest.Read(path)
	if err != nil {
		return nil, err
	}
	crds, _, err := manifest.SplitCRDs(objects)
	return crds, err
}
