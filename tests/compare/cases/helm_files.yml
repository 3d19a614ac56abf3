- name: "setup: a repository, which the plugin serves"
  ansible.builtin.shell: "{{ helm }} package helm/app -d repo && {{ helm }} repo index repo && mkdir pulled"

- name: plugin install
  kubernetes.core.helm_plugin: {plugin_path: "{{ playbook_dir }}/helm/shelf"}

- name: plugin install again
  kubernetes.core.helm_plugin: {plugin_path: "{{ playbook_dir }}/helm/shelf"}

- name: plugin list
  kubernetes.core.helm_plugin_info: {}

- name: repository add
  kubernetes.core.helm_repository: {name: shelf, url: "shelf://bucket"}

- name: repository add again
  kubernetes.core.helm_repository: {name: shelf, url: "shelf://bucket"}

- name: repository add by force
  kubernetes.core.helm_repository: {name: shelf, url: "shelf://bucket", force_update: true}

- name: "fails: the name is taken"
  kubernetes.core.helm_repository: {name: shelf, url: "shelf://other"}

- name: template with values
  kubernetes.core.helm_template:
    {chart_ref: shelf/app, name: shop, values_files: [helm/values.yml], values: {b: 1000000}, set_values: [{value: a=set}]}

- name: template of one file
  kubernetes.core.helm_template: {chart_ref: ./helm/app, show_only: [templates/hook.yaml]}

- name: render to files
  kubernetes.core.helm_template: {chart_ref: ./helm/app, output_dir: rendered}

- name: pull
  kubernetes.core.helm_pull: {chart_ref: shelf/app, destination: pulled}

- name: pull again
  kubernetes.core.helm_pull: {chart_ref: shelf/app, destination: pulled}

- name: "setup: a folder with a space"
  ansible.builtin.file: {path: my charts, state: directory}

- name: pull with quotes and a flag
  kubernetes.core.helm_pull: {chart_ref: shelf/app --untar, chart_version: "'>=0.0.1 <9'", destination: "'my charts'"}

- name: "setup: the flag unpacked the chart"
  ansible.builtin.command: ls "my charts/app/Chart.yaml"

- name: repository remove
  kubernetes.core.helm_repository: {name: shelf, state: absent}

- name: repository remove again
  kubernetes.core.helm_repository: {name: shelf, state: absent}

- name: plugin remove
  kubernetes.core.helm_plugin: {plugin_name: shelf, state: absent}

- name: plugin remove again
  kubernetes.core.helm_plugin: {plugin_name: shelf, state: absent}

- name: logout when not logged in
  kubernetes.core.helm_registry_auth: {host: "127.0.0.1:1", state: absent}
