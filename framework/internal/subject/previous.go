package subject

import (
	"slices"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/matrix"
)

// PreviousCommand returns that of a process's previous release, or nil.
func PreviousCommand(process *matrix.Process) []string {
	if process.Previous == nil {
		return nil
	}
	return process.Previous.Command
}

// AsPrevious returns a process that has a previous release as it was then.
func AsPrevious(process matrix.Process) matrix.Process {
	process.Name, process.Command, process.Previous = process.Name+" (previous release)", process.Previous.Command, nil
	return process
}

// releases returns the subject's processes, and with previous also those of their previous releases.
func (s Subject) releases(previous bool) []matrix.Process {
	all := slices.Clone(s.Processes)
	for _, process := range s.Processes {
		if previous && process.Previous != nil {
			all = append(all, AsPrevious(process))
		}
	}
	return all
}

// PreviousCRDs returns those that the processes' previous releases name. Of two with one name, the first process's counts.
func PreviousCRDs(s Subject) (all contract.CRDs, err error) {
	seen := map[string]bool{}
	for _, process := range s.Processes {
		if process.Previous == nil || process.Previous.CRDs == "" {
			continue
		}
		var crds contract.CRDs
		path, err := s.locate(process.Previous.CRDs)
		if err == nil {
			crds, err = ReadCRDs(path)
		}
		if err != nil {
			return nil, process.Position.Errorf("process %s: previous crds: %w", process.Name, err)
		} else if len(crds) == 0 {
			return nil, process.Position.Errorf("process %s: previous crds: %s holds no CRD", process.Name, path)
		}
		for _, crd := range crds {
			if !seen[crd.Name] {
				all, seen[crd.Name] = append(all, crd), true
			}
		}
	}
	return all, nil
}
