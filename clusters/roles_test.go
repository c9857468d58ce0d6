package clusters

import (
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

const (
	rbacHeader = "apiVersion: rbac.authorization.k8s.io/v1\n"
	// viewWidgets reaches admin through view and edit.
	viewWidgets = rbacHeader + `kind: ClusterRole
metadata: {name: view-widgets, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}
rules: [{apiGroups: [example.com], resources: [widgets], verbs: [list]}]`
)

// bind gives a role to the user of the same name.
func bind(t *testing.T, cluster *Cluster, role string) {
	create(t, cluster, rbacHeader+"kind: ClusterRoleBinding\nmetadata: {name: "+role+"}\nroleRef: {kind: ClusterRole, name: "+role+"}\nsubjects: [{kind: User, name: "+role+"}]")
}

func mayList(t *testing.T, cluster *Cluster, user, group, resource string) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Group: group, Resource: resource},
	}}
	err := clientOf(t, cluster).Create(t.Context(), review)
	return review.Status.Allowed, err
}

func rulesByRole(t *testing.T, cluster *Cluster) (map[string][]rbacv1.PolicyRule, error) {
	var roles rbacv1.ClusterRoleList
	err := clientOf(t, cluster).List(t.Context(), &roles)
	rules := map[string][]rbacv1.PolicyRule{}
	for _, role := range roles.Items {
		rules[role.Name] = role.Rules
	}
	return rules, err
}

func TestAggregatedRolesFollowTheRolesThatTheySelect(t *testing.T) {
	g, cluster := NewWithT(t), startCluster(t, Envtest{Early: true})
	g.Expect(cluster.AggregateRoles(t.Context())).To(Succeed())
	widgets := create(t, cluster, viewWidgets)
	// These two select each other, and must not keep a rule alive between them.
	for _, name := range []string{"mine", "yours"} {
		create(t, cluster, rbacHeader+`kind: ClusterRole
metadata: {name: `+name+`, labels: {ours: "true"}}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {ours: "true"}}, {matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}`)
	}
	for _, role := range []string{"admin", "view", "mine"} {
		bind(t, cluster, role)
	}
	g.Expect(cluster.AggregateRoles(t.Context())).To(Succeed())
	g.Expect(mayList(t, cluster, "admin", "", "secrets")).To(BeTrue())
	g.Expect(mayList(t, cluster, "view", "", "secrets")).To(BeFalse())
	g.Expect(mayList(t, cluster, "admin", "example.com", "widgets")).To(BeTrue())
	g.Expect(mayList(t, cluster, "mine", "example.com", "widgets")).To(BeTrue())

	g.Expect(clientOf(t, cluster).Delete(t.Context(), widgets)).To(Succeed())
	g.Expect(cluster.AggregateRoles(t.Context())).To(Succeed())
	g.Expect(mayList(t, cluster, "admin", "example.com", "widgets")).To(BeFalse())
	g.Expect(mayList(t, cluster, "mine", "example.com", "widgets")).To(BeFalse())
	g.Expect(rulesByRole(t, cluster)).NotTo(HaveKey(HavePrefix("fleetproof")))
}

func TestRolesAreAggregatedAsKubernetesDoesAndPutBackOnABorrowedCluster(t *testing.T) {
	g, owners := NewWithT(t), startCluster(t, Envtest{})
	create(t, owners, viewWidgets)
	before, err := rulesByRole(t, owners)
	g.Expect(err).NotTo(HaveOccurred())
	borrowed := borrowExisting(t, owners)
	g.Expect(borrowed.AggregateRoles(t.Context())).To(Succeed())
	ours, err := rulesByRole(t, owners)
	g.Expect(borrowed.Delete(), err).To(Succeed())
	g.Expect(rulesByRole(t, owners)).To(Equal(before))

	stop, err := owners.StartControllers(t.Context(), "clusterrole-aggregation")
	g.Expect(err).NotTo(HaveOccurred())
	defer stop()
	g.Eventually(rulesByRole).WithArguments(t, owners).WithTimeout(startTimeout).Should(Equal(ours))
}
