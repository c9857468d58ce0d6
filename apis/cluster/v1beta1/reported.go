package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MemberAgent is the type of the agent whose reports decide eligibility.
const MemberAgent = "MemberAgent"

// Condition types. The hub writes ReadyToJoin and Joined on a MemberCluster;
// an agent writes Joined and Healthy in its own AgentStatus.
const (
	ConditionReadyToJoin = "ReadyToJoin"
	ConditionJoined      = "Joined"
	ConditionHealthy     = "Healthy"
)

// Reported is the part of a status that comes from a cluster's agents.
type Reported struct {
	AgentStatus []AgentStatus            `json:"agentStatus,omitempty"`
	Properties  map[string]PropertyValue `json:"properties,omitempty"`
	// +optional
	ResourceUsage ResourceUsage     `json:"resourceUsage,omitzero"`
	Namespaces    map[string]string `json:"namespaces,omitempty"`
}

// Agent returns the entry of one type of agent, or nil.
func (r *Reported) Agent(agentType string) *AgentStatus {
	for i := range r.AgentStatus {
		if r.AgentStatus[i].Type == agentType {
			return &r.AgentStatus[i]
		}
	}
	return nil
}

// AgentStatus is one agent's latest report.
type AgentStatus struct {
	Type string `json:"type"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// +optional
	LastReceivedHeartbeat metav1.Time `json:"lastReceivedHeartbeat,omitzero"`
}

// PropertyValue is one observed property of a cluster.
type PropertyValue struct {
	Value           string      `json:"value"`
	ObservationTime metav1.Time `json:"observationTime"`
}

// ResourceUsage sums the resources of a cluster's nodes.
type ResourceUsage struct {
	Capacity    corev1.ResourceList `json:"capacity,omitempty"`
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
	Available   corev1.ResourceList `json:"available,omitempty"`
	// +optional
	ObservationTime metav1.Time `json:"observationTime,omitzero"`
}
