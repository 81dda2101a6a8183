# plan.json is what `tofu show -json` says of this file, after an apply with the chart ../shop-1.0.0.
terraform {
  required_providers {
    helm = { source = "registry.terraform.io/hashicorp/helm", version = "~> 3.1" }
  }
}

resource "helm_release" "web" {
  name             = "web"
  namespace        = "shop"
  create_namespace = true
  wait             = false
  chart            = "../shop-1.1.0"
  set              = [{ name = "replicas", value = "3" }]
  set_sensitive    = [{ name = "password", value = "only-an-example" }]
}

resource "terraform_data" "deployed" {
  input = helm_release.web.chart
}
