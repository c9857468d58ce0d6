package v1alpha1

// SyncStrategy says how placed resources are applied. It has no bearing on claims.
type SyncStrategy struct {
	// +kubebuilder:default=ClientSideApply
	// +kubebuilder:validation:Enum=ClientSideApply;ServerSideApply
	ApplyMethod            string                  `json:"applyMethod,omitempty"`
	ServerSideApplyOptions *ServerSideApplyOptions `json:"serverSideApplyOptions,omitempty"`
	// +kubebuilder:default=ReportError
	// +kubebuilder:validation:Enum=ReportError;ShareOwnership
	WhenOwnedByOthers string `json:"whenOwnedByOthers,omitempty"`
	// +kubebuilder:default=ApplyAnyway
	// +kubebuilder:validation:Enum=ApplyAnyway;ReportError
	WhenDrifted string `json:"whenDrifted,omitempty"`
	// +kubebuilder:default=ReportError
	// +kubebuilder:validation:Enum=ReportError;AlwaysTakeOver;TakeOverIfNoDiff
	WhenAlreadyExists string `json:"whenAlreadyExists,omitempty"`
	// +kubebuilder:default=CleanUpResources
	// +kubebuilder:validation:Enum=CleanUpResources;OrphanResources
	WhenPlacementDeleted string `json:"whenPlacementDeleted,omitempty"`
	// +kubebuilder:default=CreateNamespace
	// +kubebuilder:validation:Enum=CreateNamespace;ReportError
	WhenNamespaceDoesNotExist string `json:"whenNamespaceDoesNotExist,omitempty"`
	// +kubebuilder:default=PartialComparison
	// +kubebuilder:validation:Enum=PartialComparison;FullComparison
	ComparisonOption string `json:"comparisonOption,omitempty"`
}

// ServerSideApplyOptions tunes server-side apply.
type ServerSideApplyOptions struct {
	ForceConflicts bool `json:"forceConflicts,omitempty"`
}
