package kube

// OpenShift's kinds for a project, which is a Namespace. Most users make one by posting a ProjectRequest.
var (
	Projects        = Resource{Group: "project.openshift.io", Version: "v1", Kind: "Project", Plural: "projects"}
	ProjectRequests = Resource{Group: Projects.Group, Version: "v1", Kind: "ProjectRequest", Plural: "projectrequests"}
)

// IsProject reports whether the resource is OpenShift's Project.
func (r Resource) IsProject() bool { return r.Is(Projects.Group, Projects.Kind) }

// IsProjectRequest reports whether the resource is OpenShift's ProjectRequest, which cannot be read back and ignores dryRun.
func (r Resource) IsProjectRequest() bool { return r.Is(ProjectRequests.Group, ProjectRequests.Kind) }

// IsNamespace reports whether an object of the resource is a namespace, also under OpenShift's names for one.
func (r Resource) IsNamespace() bool {
	return r.Is(Namespaces.Group, Namespaces.Kind) || r.IsProject() || r.IsProjectRequest()
}
