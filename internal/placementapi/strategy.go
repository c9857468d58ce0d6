package placementapi

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// StagedUpdateStrategy sorts clusters into the stages of a run. Code holds both kinds in this type.
type StagedUpdateStrategy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Stages `json:"spec"`
}

// ClusterStagedUpdateStrategy is a StagedUpdateStrategy for a ClusterResourcePlacement.
//
// +kubebuilder:resource:scope=Cluster
type ClusterStagedUpdateStrategy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Stages `json:"spec"`
}

// Stages are taken in order.
type Stages struct {
	// +kubebuilder:validation:MaxItems=31
	Stages []Stage `json:"stages"`
	// +optional
	DeleteStage DeleteStage `json:"deleteStage,omitzero"`
}

// Stage is the clusters that its selector matches. Without a selector it has none.
type Stage struct {
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern="^[a-z0-9]+$"
	Name            string                `json:"name"`
	LabelSelector   *metav1.LabelSelector `json:"labelSelector,omitempty"`
	SortingLabelKey string                `json:"sortingLabelKey,omitempty"`
	// +kubebuilder:default=1
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern="^(100|[1-9][0-9]?)%$"
	// +kubebuilder:validation:XValidation:rule="type(self) == string || self > 0",message="maxConcurrency has to be positive"
	MaxConcurrency *intstr.IntOrString `json:"maxConcurrency,omitempty"`
	// +kubebuilder:validation:MaxItems=1
	// +kubebuilder:validation:XValidation:rule="self.all(task, task.type == 'Approval')",message="only an Approval can come before a stage"
	Before []Task `json:"beforeStageTasks,omitempty"`
	// +kubebuilder:validation:MaxItems=2
	After []Task `json:"afterStageTasks,omitempty"`
}

// DeleteStage gates the removal of Works from the clusters that are no longer picked. KubeFleet has only proposed it.
type DeleteStage struct {
	// +kubebuilder:validation:MaxItems=1
	// +kubebuilder:validation:XValidation:rule="self.all(task, task.type == 'Approval')",message="only an Approval can come before a stage"
	Before []Task `json:"beforeStageTasks,omitempty"`
}

// The types of a Task.
const (
	Approval  = "Approval"
	TimedWait = "TimedWait"
)

// Task is something that a run waits for.
//
// +kubebuilder:validation:XValidation:rule="has(self.waitTime) == (self.type == 'TimedWait')",message="waitTime goes with TimedWait, which needs it"
type Task struct {
	// +kubebuilder:validation:Enum=TimedWait;Approval
	Type string `json:"type"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern="^(?:(?:0|[1-9][0-9]*)(\\.[0-9]+)?(?:s|m|h))+$"
	WaitTime *metav1.Duration `json:"waitTime,omitempty"`
}
