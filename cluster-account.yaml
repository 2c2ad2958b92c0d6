AWSTemplateFormatVersion: "2010-09-09"
Description: The security group and the head's role that cluster.yaml needs, in the default VPC.

Parameters:
  YourAddresses:
    Description: Who may reach the nodes by SSH, such as 203.0.113.7/32.
    Type: String
    AllowedPattern: '(\d{1,3}\.){3}\d{1,3}/(1[6-9]|2\d|3[0-2])'

Resources:
  Group:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Hyperpact nodes
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: {Ref: YourAddresses}}
  AmongNodes:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: {Fn::GetAtt: [Group, GroupId]}
      SourceSecurityGroupId: {Fn::GetAtt: [Group, GroupId]}
      IpProtocol: "-1"

  HeadProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      InstanceProfileName: hyperpact-head
      Roles: [{Ref: HeadRole}]
  HeadRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: autoscale
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: SeeNodes
                Effect: Allow
                Action: ["ec2:DescribeInstances", "ec2:DescribeInstanceTypes"]
                Resource: "*"
              - Sid: FindTheImage
                Effect: Allow
                Action: ["ssm:GetParameters"]
                Resource: {Fn::Sub: "arn:aws:ssm:${AWS::Region}::parameter/aws/service/canonical/*"}
              - Sid: LaunchOnlyThisClustersNodes
                Effect: Allow
                Action: ["ec2:RunInstances"]
                Resource: {Fn::Sub: "arn:aws:ec2:${AWS::Region}:${AWS::AccountId}:instance/*"}
                Condition: {StringEquals: {"aws:RequestTag/ray-cluster-name": hyperpact}}
              - Sid: UseWhatALaunchNeeds
                Effect: Allow
                Action: ["ec2:RunInstances"]
                Resource:
                  - Fn::Sub: "arn:aws:ec2:${AWS::Region}:${AWS::AccountId}:security-group/${Group.GroupId}"
                  - Fn::Sub: "arn:aws:ec2:${AWS::Region}:${AWS::AccountId}:key-pair/ray-autoscaler*"
                  - Fn::Sub: "arn:aws:ec2:${AWS::Region}:${AWS::AccountId}:network-interface/*"
                  - Fn::Sub: "arn:aws:ec2:${AWS::Region}:${AWS::AccountId}:subnet/*"
                  - Fn::Sub: "arn:aws:ec2:${AWS::Region}:${AWS::AccountId}:volume/*"
                  - Fn::Sub: "arn:aws:ec2:${AWS::Region}::image/*"
              - Sid: TagAtLaunch
                Effect: Allow
                Action: ["ec2:CreateTags"]
                Resource: {Fn::Sub: "arn:aws:ec2:${AWS::Region}:${AWS::AccountId}:instance/*"}
                Condition: {StringEquals: {"ec2:CreateAction": RunInstances}}
              - Sid: ChangeOnlyThisClustersNodes
                Effect: Allow
                Action: ["ec2:CreateTags", "ec2:TerminateInstances"]
                Resource: {Fn::Sub: "arn:aws:ec2:${AWS::Region}:${AWS::AccountId}:instance/*"}
                Condition: {StringEquals: {"aws:ResourceTag/ray-cluster-name": hyperpact}}

Outputs:
  SecurityGroup:
    Description: Put this in place of sg-REPLACE-ME in cluster.yaml.
    Value: {Fn::GetAtt: [Group, GroupId]}
