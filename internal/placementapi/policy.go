package placementapi

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The values of a Policy's fields that are not their defaults.
const (
	PickN          = "PickN"
	PickFixed      = "PickFixed"
	ScheduleAnyway = "ScheduleAnyway"
)

// Policy says which clusters to pick.
type Policy struct {
	// +kubebuilder:default=PickAll
	// +kubebuilder:validation:Enum=PickAll;PickN;PickFixed
	PlacementType string `json:"placementType,omitempty"`
	// +kubebuilder:validation:MaxItems=100
	ClusterNames []string `json:"clusterNames,omitempty"`
	// +kubebuilder:validation:Minimum=0
	NumberOfClusters int32 `json:"numberOfClusters,omitempty"`
	// +optional
	Affinity Affinity           `json:"affinity,omitzero"`
	Spread   []SpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	// +kubebuilder:validation:MaxItems=100
	Tolerations []Toleration `json:"tolerations,omitempty"`
}

// Affinity has only one sort so far.
type Affinity struct {
	// +optional
	Cluster ClusterAffinity `json:"clusterAffinity,omitzero"`
}

// ClusterAffinity filters and ranks clusters.
type ClusterAffinity struct {
	Required  *ClusterSelector `json:"requiredDuringSchedulingIgnoredDuringExecution,omitempty"`
	Preferred []Preference     `json:"preferredDuringSchedulingIgnoredDuringExecution,omitempty"`
}

// ClusterSelector matches a cluster that meets any of its terms, or every cluster if it has none.
type ClusterSelector struct {
	// +kubebuilder:validation:MaxItems=10
	Terms []Term `json:"clusterSelectorTerms"`
}

// Preference adds its weight to the clusters that meet its term.
type Preference struct {
	// +kubebuilder:validation:Minimum=-100
	// +kubebuilder:validation:Maximum=100
	Weight int32 `json:"weight"`
	Term   Term  `json:"preference"`
}

// Term is met by a cluster that meets all its parts.
type Term struct {
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitempty"`
	// +optional
	PropertySelector PropertySelector `json:"propertySelector,omitzero"`
	PropertySorter   *PropertySorter  `json:"propertySorter,omitempty"`
}

// PropertySelector compares a cluster's properties with quantities.
type PropertySelector struct {
	Expressions []PropertyExpression `json:"matchExpressions"`
}

// PropertyExpression is one comparison: Gt, Ge, Eq, Ne, Lt or Le.
type PropertyExpression struct {
	Name     string `json:"name"`
	Operator string `json:"operator"`
	// +kubebuilder:validation:MaxItems=1
	Values []string `json:"values"`
}

// PropertySorter scales a preference's weight by a property.
type PropertySorter struct {
	Name string `json:"name"`
	// +kubebuilder:validation:Enum=Ascending;Descending
	SortOrder string `json:"sortOrder"`
}

// SpreadConstraint spreads the picks over the values of a label.
type SpreadConstraint struct {
	TopologyKey string `json:"topologyKey"`
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	MaxSkew int32 `json:"maxSkew,omitempty"`
	// +kubebuilder:default=DoNotSchedule
	// +kubebuilder:validation:Enum=DoNotSchedule;ScheduleAnyway
	WhenUnsatisfiable string `json:"whenUnsatisfiable,omitempty"`
}

// Toleration admits clusters that have a taint.
type Toleration struct {
	Key string `json:"key,omitempty"`
	// +kubebuilder:default=Equal
	// +kubebuilder:validation:Enum=Equal;Exists
	Operator string `json:"operator,omitempty"`
	Value    string `json:"value,omitempty"`
	// +kubebuilder:validation:Enum=NoSchedule
	Effect string `json:"effect,omitempty"`
}
