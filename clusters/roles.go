package clusters

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

const rolesTimeout = time.Minute

// AggregateRoles fills in each aggregated ClusterRole, such as edit, from the roles that it selects now, and returns once
// the API server authorizes by them. Call it after creating or removing ClusterRoles. It does nothing on a cluster
// that HasControllers. On a Borrowed one, Delete puts the roles back as they were.
func (c *Cluster) AggregateRoles(ctx context.Context) error {
	if c.HasControllers {
		return nil
	}
	if err := c.AwaitReady(ctx); err != nil {
		return err
	}
	if err := c.aggregateRoles(ctx); err != nil {
		return fmt.Errorf("fill in the aggregated ClusterRoles of cluster %s: %w", c.Name, err)
	}
	return nil
}

func (c *Cluster) aggregateRoles(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, rolesTimeout)
	defer cancel()
	client, err := kubernetes.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	roles, err := client.RbacV1().ClusterRoles().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	wanted, err := aggregate(roles.Items)
	if err != nil {
		return err
	}
	var changed bool
	for _, role := range roles.Items {
		if equality.Semantic.DeepEqual(role.Rules, wanted[role.Name]) {
			continue
		}
		if !slices.ContainsFunc(c.unaggregated, func(first rbacv1.ClusterRole) bool { return first.UID == role.UID }) {
			c.unaggregated = append(c.unaggregated, role)
		}
		role.Rules, changed = wanted[role.Name], true
		if _, err := client.RbacV1().ClusterRoles().Update(ctx, &role, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	if !changed {
		return nil
	}
	return awaitAuthorizer(ctx, client)
}

// aggregate returns every role's rules by its name. It repeats the pass of Kubernetes' controller,
// since admin selects edit, which selects view. It starts from nothing, so that roles which select each other lose a removed rule.
func aggregate(roles []rbacv1.ClusterRole) (map[string][]rbacv1.PolicyRule, error) {
	rules := map[string][]rbacv1.PolicyRule{}
	selected := map[string][]string{}
	for _, role := range roles {
		if role.AggregationRule == nil {
			rules[role.Name] = role.Rules
			continue
		}
		for _, term := range role.AggregationRule.ClusterRoleSelectors {
			selector, err := metav1.LabelSelectorAsSelector(&term)
			if err != nil {
				return nil, fmt.Errorf("ClusterRole %s: %w", role.Name, err)
			}
			for _, other := range roles {
				if other.Name != role.Name && selector.Matches(labels.Set(other.Labels)) {
					selected[role.Name] = append(selected[role.Name], other.Name)
				}
			}
		}
	}
	// No chain of roles is longer than this.
	for range selected {
		for _, role := range roles {
			if role.AggregationRule != nil {
				rules[role.Name] = union(rules, selected[role.Name])
			}
		}
	}
	return rules, nil
}

func union(rules map[string][]rbacv1.PolicyRule, names []string) (all []rbacv1.PolicyRule) {
	seen := map[string]bool{}
	for _, name := range names {
		for _, rule := range rules[name] {
			if text := rule.String(); !seen[text] {
				all, seen[text] = append(all, rule), true
			}
		}
	}
	return all
}

// awaitAuthorizer makes one more role and waits until that is in force. The authorizer learns of roles in order.
func awaitAuthorizer(ctx context.Context, client kubernetes.Interface) (err error) {
	name := "fleetproof-probe-" + strings.ToLower(rand.Text())
	roles, bindings := client.RbacV1().ClusterRoles(), client.RbacV1().ClusterRoleBindings()
	// An interrupt must leave neither behind.
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), rolesTimeout+reachTimeout)
	defer cancel()
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: []rbacv1.PolicyRule{{Verbs: []string{"get"}, NonResourceURLs: []string{"/" + name}}}}
	if _, err := roles.Create(lasting, role, metav1.CreateOptions{}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, roles.Delete(lasting, name, metav1.DeleteOptions{})) }()
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: role.ObjectMeta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}}}
	if _, err := bindings.Create(lasting, binding, metav1.CreateOptions{}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, bindings.Delete(lasting, name, metav1.DeleteOptions{})) }()
	question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: name, NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: "get", Path: "/" + name},
	}}
	return wait.PollUntilContextCancel(ctx, 5*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		answer, err := client.AuthorizationV1().SubjectAccessReviews().Create(ctx, question, metav1.CreateOptions{})
		return err == nil && answer.Status.Allowed, err
	})
}

// restoreRoles undoes AggregateRoles.
func (c *Cluster) restoreRoles() error {
	ctx, cancel := context.WithTimeout(context.Background(), rolesTimeout)
	defer cancel()
	client, err := kubernetes.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	var faults []error
	for _, first := range c.unaggregated {
		role, err := client.RbacV1().ClusterRoles().Get(ctx, first.Name, metav1.GetOptions{})
		if err == nil && role.UID == first.UID {
			role.Rules = first.Rules
			_, err = client.RbacV1().ClusterRoles().Update(ctx, role, metav1.UpdateOptions{})
		}
		if err != nil && !apierrors.IsNotFound(err) {
			faults = append(faults, fmt.Errorf("ClusterRole %s keeps its aggregated rules on cluster %s: %w", first.Name, c.Name, err))
		}
	}
	return errors.Join(faults...)
}
