package v1alpha1

// Term describes clusters. All of its parts must hold; an empty term matches every cluster.
type Term struct {
	// +kubebuilder:validation:MaxProperties=10
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	// +kubebuilder:validation:MaxItems=10
	MatchLabelExpressions []Expression `json:"matchLabelExpressions,omitempty"`
	// +kubebuilder:validation:MaxItems=10
	MatchClusterPropertyExpressions []Expression `json:"matchClusterPropertyExpressions,omitempty"`
}

// Expression tests one label or property of a cluster.
//
// +kubebuilder:validation:XValidation:rule="!(self.operator in ['In', 'NotIn']) || (has(self.values) && self.values.size() >= 1)",message="In and NotIn take one or more values"
// +kubebuilder:validation:XValidation:rule="!(self.operator in ['Exists', 'DoesNotExist']) || !has(self.values) || self.values.size() == 0",message="Exists and DoesNotExist take no values"
// +kubebuilder:validation:XValidation:rule="!(self.operator in ['Gt', 'Lt', 'Ge', 'Le', 'Eq', 'Ne']) || (has(self.values) && self.values.size() == 1)",message="a numeric operator takes one value"
type Expression struct {
	Key      string   `json:"key"`
	Operator Operator `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

// Operator relates a cluster's value to an expression's values.
//
// +kubebuilder:validation:Enum=In;NotIn;Exists;DoesNotExist;Gt;Lt;Ge;Le;Eq;Ne
type Operator string

// The operators. The last six compare Kubernetes quantities and apply to properties only.
const (
	OperatorIn           Operator = "In"
	OperatorNotIn        Operator = "NotIn"
	OperatorExists       Operator = "Exists"
	OperatorDoesNotExist Operator = "DoesNotExist"
	OperatorGt           Operator = "Gt"
	OperatorLt           Operator = "Lt"
	OperatorGe           Operator = "Ge"
	OperatorLe           Operator = "Le"
	OperatorEq           Operator = "Eq"
	OperatorNe           Operator = "Ne"
)
