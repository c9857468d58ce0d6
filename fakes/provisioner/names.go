package provisioner

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

// clusterName follows from the claim's UID, so a retry finds the same cluster and a successor
// gets another. It is a DNS label short enough for the namespace fleet-member-<name>.
func clusterName(claim *placementv1alpha1.ClusterClaim) string {
	stem := strings.ReplaceAll(claim.Name[:min(len(claim.Name), 36)], ".", "-")
	return fmt.Sprintf("%s-%.6x", strings.TrimRight(stem, "-"), sha256.Sum256([]byte(claim.UID)))
}

// claimLabel is the claim's name as the value of a label.
func claimLabel(claim *placementv1alpha1.ClusterClaim) string {
	if len(claim.Name) <= validation.LabelValueMaxLength {
		return claim.Name
	}
	return fmt.Sprintf("%s-%.8x", strings.TrimRight(claim.Name[:46], "-."), sha256.Sum256([]byte(claim.Name)))
}

// serves is how the provisioner tells its own cluster from a stranger's with the same name, across restarts too.
func serves(cluster *clusterv1beta1.MemberCluster, claim *placementv1alpha1.ClusterClaim) bool {
	return cluster.Labels[placementv1alpha1.LabelClaimUID] == string(claim.UID)
}
