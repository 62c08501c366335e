# Copied into each stage. The stages keep the order and the sleeps of openshift-install 4.15.
terraform {
  required_providers {
    ibm = { source = "IBM-Cloud/ibm" }
  }
}

provider "ibm" {
  region = "us-south"
}

provider "ibm" {
  alias  = "power"
  region = "dal"
  zone   = "dal10"
}

variable "speed" { type = number }
variable "resource_group_id" { type = string }

locals {
  id = "baseline-x7k2p"
}
