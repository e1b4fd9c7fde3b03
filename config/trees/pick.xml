<root BTCPP_format="4">
  <BehaviorTree ID="Pick">
    <Sequence>
      <!-- Looks until an object is in reach. It is placed by TF as it was when the picture was taken. -->
      <Timeout msec="10000">
        <RetryUntilSuccessful num_attempts="-1">
          <Sequence name="Find">
            <Condition ID="Look"/>
            <Action ID="Nearest" seen="{seen}" label="{label}" object="{in_camera}"/>
            <TransformPose input="{in_camera}" target_frame="{arm_frame}" max_age="500ms" output="{in_arm}"/>
            <Action ID="PlanGrasp" object="{in_arm}" grasp="{grasp}" pre_grasp="{pre_grasp}"/>
          </Sequence>
        </RetryUntilSuccessful>
      </Timeout>

      <ReactiveSequence>
        <Condition ID="IsArmHealthy"/>
        <Condition ID="IsJointFree" joint="wrist_joint" limit="15"/>
        <SequenceWithMemory name="Grasp">
          <Action ID="OpenGripper"/>
          <Action ID="MoveArm" name="Approach" target="{pre_grasp}"/>
          <Action ID="MoveArm" name="Descend" target="{grasp}"/>
          <Action ID="CloseGripper"/>
          <Action ID="MoveArm" name="Lift" target="{pre_grasp}"/>
        </SequenceWithMemory>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
