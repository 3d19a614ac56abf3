// Package review holds a run to the plan that was reviewed. It needs no cluster: kube.Client tells it of each write.
//
// A preview records its writes as steps, which the plan's file keeps as digests. A run under that plan may make a
// write only if those steps have it. Both reduce a write to its effect: the fields that it changes, each with the value that
// the task sent. What the server adds is left out, so a step is the same whether or not a server has validated it.
package review

import (
	"cmp"

	"kubego/internal/nested"
)

// Action is what a write does to its object.
type Action string

// The actions.
const (
	Create Action = "create"
	Change Action = "change"
	Delete Action = "delete"
)

// Subject is what is written. The name is empty if the server chooses it.
type Subject struct {
	Cluster, Group, Resource, Namespace, Name string
}

func (s Subject) isSecret() bool { return s.Group == "" && s.Resource == "secrets" }

// Write is one request that changes something.
type Write struct {
	Subject
	// Title names the subject for a person.
	Title  string
	Action Action
	// Sent has the fields that the request sets, or the options of a delete.
	Sent map[string]any
	// Before is the object as it was, and After the server's answer. A Change needs both.
	Before, After map[string]any
	// Unvalidated says that After was merged locally, and so lacks what the server would add or rewrite.
	Unvalidated bool
	// HiddenValues says that none of the object's values may show.
	HiddenValues bool
}

// releases is the Resource of a Helm release, which is no object. No API has a resource of that name.
const releases = "Helm releases"

// Release is a write to a release's records. Create stands for any new revision, and Change for marking one as failed.
func Release(cluster, namespace, name string, action Action, chart string) Write {
	w := Write{Subject: Subject{Cluster: cluster, Resource: releases, Namespace: namespace, Name: name}, Title: "release " + namespace + "/" + name, Action: action}
	if action == Create {
		w.Title, w.Sent = "a revision of "+w.Title, map[string]any{"chart": chart}
	}
	return w
}

// Purge is the removal of an uninstalled release's records, after which it cannot be rolled back.
func Purge(cluster, namespace, name string) Write {
	w := Release(cluster, namespace, name, Delete, "")
	w.Resource, w.Title = releases+"/history", "the history of "+w.Title
	return w
}

// stored returns the subject with the name that the server has given it.
func (w Write) stored() Subject {
	w.Name = cmp.Or(w.Name, nested.Get[string](w.After, "metadata", "name"))
	return w.Subject
}
