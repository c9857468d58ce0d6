package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The conditions of a Work and of each manifest. DiffReported stands in place of the other two under ReportDiff.
const (
	ConditionApplied      = "Applied"
	ConditionAvailable    = "Available"
	ConditionDiffReported = "DiffReported"
)

// WorkStatus belongs to the member's agent.
type WorkStatus struct {
	Conditions         []metav1.Condition  `json:"conditions"`
	ManifestConditions []ManifestCondition `json:"manifestConditions,omitempty"`
}

// ManifestCondition is what became of one manifest.
type ManifestCondition struct {
	Identifier   Identifier         `json:"identifier,omitempty"`
	Conditions   []metav1.Condition `json:"conditions"`
	DriftDetails *DriftDetails      `json:"driftDetails,omitempty"`
	DiffDetails  *DiffDetails       `json:"diffDetails,omitempty"`
	// BackReportedStatus is kept as it comes.
	// +kubebuilder:pruning:PreserveUnknownFields
	BackReportedStatus *runtime.RawExtension `json:"backReportedStatus,omitempty"`
}

// Identifier names a manifest and its object.
type Identifier struct {
	// Ordinal is the manifest's index.
	Ordinal   int    `json:"ordinal"`
	Group     string `json:"group,omitempty"`
	Version   string `json:"version,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Resource  string `json:"resource,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// DriftDetails say how an object has changed since it was applied.
type DriftDetails struct {
	ObservationTime                   metav1.Time  `json:"observationTime"`
	ObservedInMemberClusterGeneration int64        `json:"observedInMemberClusterGeneration"`
	FirstDriftedObservedTime          metav1.Time  `json:"firstDriftedObservedTime"`
	ObservedDrifts                    []Difference `json:"observedDrifts,omitempty"`
}

// DiffDetails say how an object that is not being applied differs from its manifest.
type DiffDetails struct {
	ObservationTime metav1.Time `json:"observationTime"`
	// ObservedInMemberClusterGeneration is unset when the object is absent.
	ObservedInMemberClusterGeneration *int64       `json:"observedInMemberClusterGeneration,omitempty"`
	FirstDiffedObservedTime           metav1.Time  `json:"firstDiffedObservedTime"`
	ObservedDiffs                     []Difference `json:"observedDiffs,omitempty"`
}

// Difference is one field. The side that lacks it has no value.
type Difference struct {
	// Path is a JSON pointer.
	Path          string `json:"path"`
	ValueInHub    string `json:"valueInHub,omitempty"`
	ValueInMember string `json:"valueInMember,omitempty"`
}
