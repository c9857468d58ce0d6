package placementapi

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	workv1beta1 "github.com/fleetproof/fleetproof/apis/work/v1beta1"
)

// StagedUpdateRun takes one version of a placement through the stages of a strategy. Code holds both kinds in this type.
//
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name has at most 63 characters"
type StagedUpdateRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RunSpec   `json:"spec"`
	Status RunStatus `json:"status,omitempty"`
}

// ClusterStagedUpdateRun is a StagedUpdateRun for a ClusterResourcePlacement.
//
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="metadata.name has at most 63 characters"
type ClusterStagedUpdateRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   RunSpec   `json:"spec"`
	Status RunStatus `json:"status,omitempty"`
}

// The states of a run that are not the default.
const (
	Run  = "Run"
	Stop = "Stop"
)

// RunSpec is fixed, but for its state.
//
// +kubebuilder:validation:XValidation:rule="self.state == oldSelf.state || self.state == 'Run' || (self.state == 'Stop' && oldSelf.state == 'Run')",message="the state cannot go back to Initialize, nor from Initialize to Stop"
// +kubebuilder:validation:XValidation:rule="self.placementName == oldSelf.placementName",message="placementName is immutable"
// +kubebuilder:validation:XValidation:rule="self.stagedRolloutStrategyName == oldSelf.stagedRolloutStrategyName",message="stagedRolloutStrategyName is immutable"
// +kubebuilder:validation:XValidation:rule="has(self.resourceSnapshotIndex) ? has(oldSelf.resourceSnapshotIndex) && self.resourceSnapshotIndex == oldSelf.resourceSnapshotIndex : !has(oldSelf.resourceSnapshotIndex)",message="resourceSnapshotIndex is immutable"
type RunSpec struct {
	// +kubebuilder:validation:MaxLength=255
	Placement string `json:"placementName"`
	Index     string `json:"resourceSnapshotIndex,omitempty"`
	Strategy  string `json:"stagedRolloutStrategyName"`
	// +kubebuilder:default=Initialize
	// +kubebuilder:validation:Enum=Initialize;Run;Stop
	State string `json:"state,omitempty"`
}

// The conditions of a run, and of its stages, clusters, tasks and approval requests.
const (
	ConditionInitialized      = "Initialized"
	ConditionProgressing      = "Progressing"
	ConditionSucceeded        = "Succeeded"
	ConditionStarted          = "Started"
	ConditionRequestCreated   = "ApprovalRequestCreated"
	ConditionRequestApproved  = "ApprovalRequestApproved"
	ConditionWaitTimeElapsed  = "WaitTimeElapsed"
	ConditionApproved         = "Approved"
	ConditionApprovalAccepted = "ApprovalAccepted"
)

// DeleteStageName is that of the stage which follows all others.
const DeleteStageName = "kubernetes-fleet.io/deleteStage"

// RunStatus holds what the run was initialized with, and how far it has come.
type RunStatus struct {
	PolicyIndex   string                     `json:"policySnapshotIndexUsed,omitempty"`
	ClusterCount  int                        `json:"policyObservedClusterCount,omitempty"`
	Index         string                     `json:"resourceSnapshotIndexUsed,omitempty"`
	ApplyStrategy *workv1beta1.ApplyStrategy `json:"appliedStrategy,omitempty"`
	Strategy      *Stages                    `json:"stagedUpdateStrategySnapshot,omitempty"`
	Stages        []StageStatus              `json:"stagesStatus,omitempty"`
	DeleteStage   *StageStatus               `json:"deletionStageStatus,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// StageStatus lists a stage's clusters in the order in which they start.
type StageStatus struct {
	Name     string          `json:"stageName"`
	Clusters []StagedCluster `json:"clusters"`
	// +kubebuilder:validation:MaxItems=1
	Before []TaskStatus `json:"beforeStageTaskStatus,omitempty"`
	// +kubebuilder:validation:MaxItems=2
	After     []TaskStatus `json:"afterStageTaskStatus,omitempty"`
	StartTime *metav1.Time `json:"startTime,omitempty"`
	EndTime   *metav1.Time `json:"endTime,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// StagedCluster is how far one cluster has come.
type StagedCluster struct {
	Name string `json:"clusterName"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// TaskStatus is how far one task has come.
type TaskStatus struct {
	// +kubebuilder:validation:Enum=TimedWait;Approval
	Type    string `json:"type"`
	Request string `json:"approvalRequestName,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
